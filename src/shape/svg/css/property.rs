//! The CSS properties that change how SVG is drawn. A browser ignores the others too.

use super::transform::Movement;
use crate::shape::svg::warnings::ANIMATION;

/// What a percentage is of, in the viewport.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Width,
    Height,
    Diagonal,
}

/// The values that a property takes.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Paint,
    Color,
    ColorScheme,
    Number,
    /// A length of either sign.
    Coordinate(Extent),
    /// A length that is not negative.
    Size(Extent),
    /// A length where a percentage is of the font size.
    Spacing,
    FontSize,
    Dashes,
    /// `none`, or the `url()` of an element.
    Link,
    Filter,
    Path,
    Movement(Movement),
    Origin,
    /// One of the words here.
    Keyword(&'static str),
    /// Any of the words here, one after another.
    Keywords(&'static str),
    /// usvg ignores it, so it is written as [`NON_SCALING`].
    VectorEffect,
    /// Left for usvg to read.
    Verbatim,
    /// Anything but the initial value earns this warning.
    Unsupported(&'static str),
}

/// Where a property may be written.
#[derive(Clone, Copy, PartialEq)]
pub enum Written {
    Anywhere,
    InCss,
    AsAttribute,
}

#[derive(Clone, Copy)]
pub struct Property {
    pub name: &'static str,
    pub kind: Kind,
    pub initial: &'static str,
    pub is_inherited: bool,
    pub written: Written,
    /// The elements that it applies to, or none for all of them.
    elements: &'static [&'static str],
}

const fn own(name: &'static str, kind: Kind, initial: &'static str) -> Property {
    Property { name, kind, initial, is_inherited: false, written: Written::Anywhere, elements: &[] }
}

const fn inherited(name: &'static str, kind: Kind, initial: &'static str) -> Property {
    Property { is_inherited: true, ..own(name, kind, initial) }
}

impl Property {
    const fn only(self, written: Written) -> Self {
        Self { written, ..self }
    }

    const fn of(self, elements: &'static [&'static str]) -> Self {
        Self { elements, ..self }
    }

    pub fn applies_to(&self, tag: &str) -> bool {
        self.elements.is_empty() || self.elements.contains(&tag)
    }

    /// The attribute that usvg reads it from.
    pub fn attribute(&self, tag: &str) -> &'static str {
        match (self.name, tag) {
            ("transform", "linearGradient" | "radialGradient") => "gradientTransform",
            ("transform", "pattern") => "patternTransform",
            (name, _) => name,
        }
    }
}

/// An attribute that usvg keeps for each path, and that in a rewritten document means a non-scaling stroke.
pub const NON_SCALING: (&str, &str) = ("shape-rendering", "optimizeSpeed");

/// A place in [`PROPERTIES`].
pub type PropertyId = usize;

pub fn named(name: &str) -> Option<PropertyId> {
    PROPERTIES.iter().position(|property| property.name == name)
}

/// The property that an attribute of a `tag` element sets.
pub fn of_attribute(name: &str, tag: &str) -> Option<PropertyId> {
    let id = named(if name.ends_with("Transform") { "transform" } else { name })?;
    let property = &PROPERTIES[id];
    (property.written != Written::InCss && property.applies_to(tag) && property.attribute(tag) == name).then_some(id)
}

/// The properties that a declaration of `name` sets.
pub fn longhands(name: &str) -> Vec<PropertyId> {
    let name = name.strip_prefix("-webkit-").unwrap_or(name);
    let names: &[&str] = match name {
        "marker" => &["marker-start", "marker-mid", "marker-end"],
        "font" => &["font-size", "font-family", "font-style", "font-variant", "font-weight", "font-stretch"],
        "background" => &["background-color"],
        "mask-image" => &["mask"],
        "text-decoration-line" => &["text-decoration"],
        "animation-name" => &["animation"],
        "offset" => &["offset-path"],
        _ => &[name],
    };
    names.iter().filter_map(|name| named(name)).filter(|id| PROPERTIES[*id].written != Written::AsAttribute).collect()
}

const BOXES: &[&str] = &["rect", "image", "svg", "symbol", "use"];
const TEXT: &[&str] = &["svg", "g", "a", "use", "text", "tspan", "textPath"];
const BLEND_MODES: &str = "normal multiply screen overlay darken lighten color-dodge color-burn hard-light soft-light \
    difference exclusion hue saturation color luminosity plus-lighter";
const IMAGE_RENDERINGS: &str = "auto optimizeSpeed optimizeQuality smooth high-quality crisp-edges pixelated";
const DISPLAYS: &str = "none inline block contents inline-block flex inline-flex grid inline-grid flow flow-root \
    list-item table inline-table table-row table-cell";

/// Each comes after those that its value can depend on.
pub static PROPERTIES: &[Property] = {
    use Extent::*;
    use Kind::*;
    use Written::*;

    use super::transform::Movement::*;
    &[
        inherited("font-size", FontSize, "medium"),
        inherited("color-scheme", ColorScheme, "normal").only(InCss),
        inherited("color", Color, "black"),
        inherited("fill", Paint, "black"),
        inherited("stroke", Paint, "none"),
        own("d", Path, "none").of(&["path"]),
        own("x", Coordinate(Width), "0").of(BOXES),
        own("y", Coordinate(Height), "0").of(BOXES),
        own("width", Size(Width), "auto").of(BOXES),
        own("height", Size(Height), "auto").of(BOXES),
        own("cx", Coordinate(Width), "0").of(&["circle", "ellipse"]),
        own("cy", Coordinate(Height), "0").of(&["circle", "ellipse"]),
        own("r", Size(Diagonal), "0").of(&["circle"]),
        own("rx", Size(Width), "auto").of(&["rect", "ellipse"]),
        own("ry", Size(Height), "auto").of(&["rect", "ellipse"]),
        own("x1", Coordinate(Width), "0").of(&["line"]).only(AsAttribute),
        own("y1", Coordinate(Height), "0").of(&["line"]).only(AsAttribute),
        own("x2", Coordinate(Width), "0").of(&["line"]).only(AsAttribute),
        own("y2", Coordinate(Height), "0").of(&["line"]).only(AsAttribute),
        own("translate", Movement(Translate), "none").only(InCss),
        own("rotate", Movement(Rotate), "none").only(InCss),
        own("scale", Movement(Scale), "none").only(InCss),
        own("transform", Movement(Transform), "none"),
        own("transform-origin", Origin, "center"),
        own("transform-box", Keyword("view-box fill-box content-box stroke-box border-box"), "view-box").only(InCss),
        own("opacity", Number, "1"),
        inherited("fill-opacity", Number, "1"),
        inherited("fill-rule", Keyword("nonzero evenodd"), "nonzero"),
        inherited("stroke-opacity", Number, "1"),
        inherited("stroke-width", Size(Diagonal), "1"),
        inherited("stroke-linecap", Keyword("butt round square"), "butt"),
        inherited("stroke-linejoin", Keyword("miter round bevel miter-clip"), "miter"),
        inherited("stroke-miterlimit", Number, "4"),
        inherited("stroke-dasharray", Dashes, "none"),
        inherited("stroke-dashoffset", Coordinate(Diagonal), "0"),
        inherited("paint-order", Keywords("normal fill stroke markers"), "normal"),
        inherited("marker-start", Link, "none"),
        inherited("marker-mid", Link, "none"),
        inherited("marker-end", Link, "none"),
        own("stop-color", Color, "black"),
        own("stop-opacity", Number, "1"),
        inherited("color-interpolation", Keyword("auto sRGB linearRGB"), "sRGB"),
        own("background-color", Color, "transparent").of(&["svg"]).only(InCss),
        own("display", Keywords(DISPLAYS), "inline"),
        inherited("visibility", Keyword("visible hidden collapse"), "visible"),
        own("overflow", Keyword("visible hidden clip scroll auto"), "visible"),
        own("clip-path", Link, "none"),
        inherited("clip-rule", Keyword("nonzero evenodd"), "nonzero"),
        own("mask", Link, "none"),
        own("mask-type", Keyword("luminance alpha"), "luminance"),
        own("filter", Filter, "none"),
        own("flood-color", Color, "black"),
        own("flood-opacity", Number, "1"),
        own("lighting-color", Color, "white"),
        inherited("color-interpolation-filters", Keyword("auto sRGB linearRGB"), "linearRGB"),
        own("mix-blend-mode", Keyword(BLEND_MODES), "normal").only(InCss),
        own("isolation", Keyword("auto isolate"), "auto").only(InCss),
        inherited("font-family", Verbatim, "serif"),
        inherited("font-style", Verbatim, "normal"),
        inherited("font-variant", Verbatim, "normal"),
        inherited("font-weight", Verbatim, "normal"),
        inherited("font-stretch", Verbatim, "normal"),
        inherited("font-kerning", Keyword("auto normal none"), "auto").only(InCss),
        inherited("letter-spacing", Spacing, "normal"),
        inherited("word-spacing", Spacing, "normal"),
        inherited("text-anchor", Keyword("start middle end"), "start"),
        inherited("dominant-baseline", Verbatim, "auto"),
        own("alignment-baseline", Verbatim, "baseline"),
        own("baseline-shift", Verbatim, "baseline"),
        own("text-decoration", Verbatim, "none"),
        inherited("writing-mode", Verbatim, "horizontal-tb"),
        inherited("direction", Keyword("ltr rtl"), "ltr"),
        own("unicode-bidi", Verbatim, "normal"),
        own("text-transform", Unsupported("`text-transform` is not supported"), "none").of(TEXT).only(InCss),
        own("text-shadow", Unsupported("`text-shadow` is not supported"), "none").of(TEXT).only(InCss),
        own("vector-effect", VectorEffect, "none"),
        inherited("image-rendering", Keyword(IMAGE_RENDERINGS), "auto").only(InCss),
        own("animation", Unsupported(ANIMATION), "none").only(InCss),
        own("offset-path", Unsupported("`offset-path` is not supported"), "none").only(InCss),
        own("outline", Unsupported("`outline` is not supported"), "none").only(InCss),
        own("all", Unsupported("`all` is not supported"), "none").only(InCss),
        own("zoom", Unsupported("`zoom` is not supported"), "1").only(InCss),
        own("border", Unsupported("`border` is not supported"), "none").of(&["svg"]).only(InCss),
        own("border-radius", Unsupported("`border-radius` is not supported"), "0").of(&["svg"]).only(InCss),
    ]
};
