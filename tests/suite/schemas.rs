//! The JSON Schemas, against the readers and the project's own files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::*;

fn schema(kind: &str) -> Value {
    Folder::new().run(&format!("schema {kind}")).parse().unwrap()
}

fn toml_files(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.flat_map(|path| if path.is_dir() { toml_files(&path) } else { vec![path] });
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "toml")).collect()
}

#[test]
fn each_file_of_the_project_fits_just_the_schema_of_its_kind() {
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    let kinds = ["shape", "sound", "level", "scenario"].map(|kind| {
        compiler.add_resource(&format!("urn:{kind}"), schema(kind)).unwrap();
        (kind, compiler.compile(&format!("urn:{kind}"), &mut schemas).unwrap())
    });
    let mut seen = BTreeSet::new();
    for path in ["shapes", "sounds", "levels", "examples"].into_iter().flat_map(|folder| toml_files(folder.as_ref())) {
        let file: Value = toml::from_str(&std::fs::read_to_string(&path).unwrap()).unwrap();
        let own = file["kind"].as_str().unwrap_or(if file["duration"].is_null() { "shape" } else { "sound" });
        for (kind, schema) in kinds {
            let outcome = schemas.validate(&file, schema).map_err(|error| format!("{error:#}"));
            assert_eq!(outcome.is_ok(), kind == own, "{} as a {kind}: {outcome:?}", path.display());
            seen.extend(outcome.ok().map(|()| kind));
        }
    }
    assert_eq!(seen.len(), kinds.len());
}

#[test]
fn each_table_has_the_keys_that_its_reader_knows() {
    let [shape, sound, level] = ["shape", "sound", "level"].map(schema);
    let mut tables = vec![
        (&shape, "qqq = 0".to_owned()),
        (&shape["definitions"]["point"], "point.qqq = 0".into()),
        (&shape["definitions"]["part"], "point.part.qqq = 0".into()),
        (&shape["definitions"]["gradient"], "point.fill.qqq = 0".into()),
        (&shape["definitions"]["image"], "point.fill = { image = 'a.png', qqq = 0 }".into()),
        (&shape["definitions"]["parameter"], "parameters.a.qqq = 0".into()),
        (&shape["definitions"]["group"], "group.qqq = 0".into()),
        (&shape["definitions"]["group_point"], "group.point.qqq = 0".into()),
        (&shape["definitions"]["part"], "group.part.qqq = 0".into()),
        (&sound, "duration = 1\nqqq = 0".into()),
        (&sound["definitions"]["point"], "duration = 1\npoint.qqq = 0".into()),
        (&sound["definitions"]["channel"], "duration = 1\npoint.left.qqq = 0".into()),
        (&sound["definitions"]["component"], "duration = 1\npoint.components = [{ qqq = 0 }]".into()),
        (&sound["definitions"]["band_table"], "duration = 1\npoint.noise.qqq = 0".into()),
        (&sound["definitions"]["envelope"], "duration = 1\npoint.envelope.qqq = 0".into()),
        (&sound["definitions"]["oscillation"], "duration = 1\npoint.vibrato.qqq = 0".into()),
    ];
    let mut pending = vec![(&level, "kind = 'level'\n".to_owned())];
    while let Some((table, path)) = pending.pop() {
        let inner = table["properties"].as_object().unwrap().iter().filter(|(_, value)| value["type"] == "object");
        pending.extend(inner.map(|(key, value)| (value, format!("{path}{key}."))));
        tables.push((table, path + "qqq = 0"));
    }
    let folder = Folder::new();
    for (table, text) in tables {
        folder.write("probe.toml", &text);
        let said = String::from_utf8(folder.command("check probe.toml").output().unwrap().stderr).unwrap();
        let known = said.lines().find_map(|line| line.split_once("the keys here are ")).expect(&said).1;
        let listed: BTreeSet<_> = table["properties"].as_object().unwrap().keys().map(String::as_str).collect();
        assert_eq!(listed, known.split(", ").collect(), "{text}");
    }
}
