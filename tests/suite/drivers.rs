//! The picture tests draw on the CPU. These run them again on the GPU back end, with each kind of driver.

use std::process::Command;

use crate::support::*;

const DRAWING: &[&str] =
    &["oracle::", "pictures::", "stage::", "cases::", "crowds::", "sketches::an_outline", "layers::", "poses::"];

/// Runs some modules of this very program, and asks the GPU there what it is.
fn again(modules: &[&str], environment: &[(&str, &str)], adapter: &str) {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(modules).args(["drivers::the_adapter", "--show-output"]).env("VECMORPH_BACKEND", "gpu");
    let output = command.envs(environment.iter().copied()).output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{said}{}", String::from_utf8_lossy(&output.stderr));
    assert!(said.contains(adapter), "no {adapter} in:\n{said}");
    modules.iter().for_each(|module| assert!(said.contains(&format!("test {module}")), "nothing of {module} ran"));
}

#[test]
fn the_adapter_works() {
    let info = GPU.adapter.get_info();
    println!("drawn on {:?}: {}", info.backend, info.driver_info);
    GPU.check().unwrap();
}

#[test]
fn every_picture_test_passes_on_the_gpu() {
    again(&[DRAWING, &["svg::", "css::", "text::", "pairing::", "formats::"]].concat(), &[], "drawn on");
}

#[cfg(target_os = "linux")]
mod mesa {
    use super::*;

    const GL: [(&str, &str); 2] = [("WGPU_BACKEND", "gl"), ("LIBGL_ALWAYS_SOFTWARE", "1")];

    #[test]
    fn gles_3_0_draws() {
        let versions = [("MESA_GL_VERSION_OVERRIDE", "3.1"), ("MESA_GLES_VERSION_OVERRIDE", "3.0")];
        again(&[DRAWING, &["materials::"]].concat(), &[GL, versions].concat(), "OpenGL ES 3.0");
    }

    #[test]
    fn gl_4_1_draws() {
        let versions = [("MESA_GL_VERSION_OVERRIDE", "4.1"), ("MESA_GLSL_VERSION_OVERRIDE", "410")];
        again(&["pictures::", "layers::"], &[GL, versions].concat(), "Gl: 4.1");
    }

    #[test]
    fn a_software_driver_with_no_f16c_draws() {
        again(&["pictures::"], &[("GALLIUM_OVERRIDE_CPU_CAPS", "sse4.1")], "drawn on");
    }
}
