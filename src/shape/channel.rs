//! The numbers of a group, each with control points of its own.

use glam::Vec4;

use super::trim::Trim;
use crate::color::Color;
use crate::geom::{Affine2, Mat2, Vec2, vec2};
use crate::keyframes::{Keyed, mix};
use crate::source::range;

/// Chords along a curved way, to move along it at an even pace.
const CHORDS: usize = 32;

/// What a [`Channel`] sets. Angles are degrees, and lengths are in the group's own coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Property {
    /// `[x, y]`, in the parent's coordinates.
    Position,
    /// Half of the position, to ease it by itself.
    X,
    /// The other half.
    Y,
    /// Clockwise.
    Rotation,
    /// `[x, y]`.
    Scale,
    /// Half of the scale, to ease it by itself.
    ScaleX,
    /// The other half.
    ScaleY,
    /// `[x, y]`, as in CSS.
    Skew,
    /// `[x, y]`: the point that turning, skewing and scaling leave in place.
    Origin,
    /// Of the group and its children as one picture.
    Opacity,
    /// The standard deviation of a Gaussian blur of that picture.
    Blur,
    /// `[x, y, blur]`: the offset and the standard deviation of that picture's shadow.
    Shadow,
    /// Red, green, blue and alpha.
    ShadowColor,
    /// Multiplies the alpha of the fills of the group's own parts.
    FillOpacity,
    /// Multiplies the alpha of their borders.
    BorderOpacity,
    /// Replaces that of each of its own parts, as do the properties down to `CopySpread`.
    BorderWidth,
    /// How far into the pattern of dashes each contour starts.
    DashOffset,
    /// `[start, end]`.
    Trim,
    /// Half of the trim, to ease it by itself.
    TrimStart,
    /// The other half.
    TrimEnd,
    /// Moves the trimmed stretch along the outline.
    TrimOffset,
    /// How many rotated copies.
    Copies,
    /// Each copy's size against the one before.
    CopyScale,
    /// The share of a full turn that the copies spread over.
    CopySpread,
    /// Clockwise turns a second, added to the rotation as a [`Pose`](crate::morph::Pose) advances.
    Spin,
    /// The value of the group's parameter that its other keys, and its children, see.
    Time,
}

impl Property {
    /// Each property, with its key in files and how many numbers it has.
    pub const ALL: [(Self, &str, usize); 26] = [
        (Self::Position, "position", 2),
        (Self::X, "x", 1),
        (Self::Y, "y", 1),
        (Self::Rotation, "rotation", 1),
        (Self::Scale, "scale", 2),
        (Self::ScaleX, "scale_x", 1),
        (Self::ScaleY, "scale_y", 1),
        (Self::Skew, "skew", 2),
        (Self::Origin, "origin", 2),
        (Self::Opacity, "opacity", 1),
        (Self::Blur, "blur", 1),
        (Self::Shadow, "shadow", 3),
        (Self::ShadowColor, "shadow_color", 4),
        (Self::FillOpacity, "fill_opacity", 1),
        (Self::BorderOpacity, "border_opacity", 1),
        (Self::BorderWidth, "border_width", 1),
        (Self::DashOffset, "dash_offset", 1),
        (Self::Trim, "trim", 2),
        (Self::TrimStart, "trim_start", 1),
        (Self::TrimEnd, "trim_end", 1),
        (Self::TrimOffset, "trim_offset", 1),
        (Self::Copies, "copies", 1),
        (Self::CopyScale, "copy_scale", 1),
        (Self::CopySpread, "copy_spread", 1),
        (Self::Spin, "spin", 1),
        (Self::Time, "time", 1),
    ];

    /// Its key in files.
    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    /// How many numbers it has.
    pub fn width(self) -> usize {
        Self::ALL[self as usize].2
    }

    /// What a file may give for each of its numbers.
    pub fn range(self) -> range::Range {
        match self {
            Self::Opacity | Self::ShadowColor | Self::FillOpacity | Self::BorderOpacity => range::UNIT,
            Self::Trim | Self::TrimStart | Self::TrimEnd => range::UNIT,
            Self::Blur => 0.0..=crate::limits::BLUR,
            Self::BorderWidth => range::NOT_NEGATIVE,
            Self::Copies => range::COPIES,
            _ => range::ANY,
        }
    }

    /// Whether it is part of a [`Transform`].
    pub fn is_transform(self) -> bool {
        self <= Self::Origin
    }
}

/// One property of a group, at each value of the group's parameters.
#[derive(Clone, Debug, PartialEq)]
pub struct Channel {
    /// What it sets.
    pub property: Property,
    /// The property's numbers, followed by zeros.
    pub keys: Keyed<Vec4>,
    /// For a position that moves along curves: the two cubic handles of the way from each control point,
    /// as offsets from that way's start and from its end. A way with none, or with zeros, is straight.
    pub curves: Vec<[Vec2; 2]>,
}

impl Channel {
    /// With straight ways between its control points.
    pub fn new(property: Property, keys: impl Into<Keyed<Vec4>>) -> Self {
        Self { property, keys: keys.into(), curves: Vec::new() }
    }

    /// With the same `numbers` at every parameter.
    pub fn still(property: Property, numbers: &[f32]) -> Self {
        Self::new(property, Keyed::still(Self::value(numbers)))
    }

    /// Up to four numbers, as a control point holds them.
    pub fn value(numbers: &[f32]) -> Vec4 {
        Vec4::from_array(std::array::from_fn(|index| numbers.get(index).copied().unwrap_or(0.0)))
    }

    /// Its numbers where the group's parameters are `at`. Overshoot is not clamped.
    #[inline]
    pub fn at(&self, at: Vec2) -> Vec4 {
        match &self.keys {
            Keyed::Line(line) => {
                let (place, points) = (line.reach(at.x), line.points());
                let from = points[place.index].value;
                if place.weight == 0.0 {
                    return from;
                }
                let to = points[place.index + 1].value;
                match self.curves.get(place.index) {
                    Some(curve) if *curve != [Vec2::ZERO; 2] => along_curve(from, *curve, to, place.weight),
                    _ => mix(from, to, place.weight),
                }
            }
            Keyed::Grid(grid) => {
                let cell = grid.locate(at);
                let node = |node: usize| -> Vec4 {
                    grid.nodes()[node].iter().map(|(point, share)| grid.points()[*point].value * *share).sum()
                };
                cell.nodes.into_iter().zip(cell.shares()).map(|(own, share)| node(own) * share).sum()
            }
        }
    }
}

/// The point at `share` of a cubic's length. Past its ends it goes straight on.
fn along_curve(from: Vec4, [out, into]: [Vec2; 2], to: Vec4, share: f32) -> Vec4 {
    let (start, end) = (vec2(from.x, from.y), vec2(to.x, to.y));
    let middle = end + into - start - out;
    let (linear, square, cube) = (3.0 * out, 3.0 * (middle - out), out - 2.0 * middle - into);
    let point = |along: f32| ((cube * along + square) * along + linear) * along;
    let lengths: [f32; CHORDS] = std::array::from_fn(|chord| {
        let along = (chord as f32 + 0.5) / CHORDS as f32;
        ((3.0 * along * cube + 2.0 * square) * along + linear).length()
    });
    let (mut left, mut chord) = (share * lengths.iter().sum::<f32>(), 0);
    while chord < CHORDS - 1 && left > lengths[chord] {
        (left, chord) = (left - lengths[chord], chord + 1);
    }
    let within = left / lengths[chord].max(f32::MIN_POSITIVE);
    let place = |within: f32| point((chord as f32 + within) / CHORDS as f32);
    let offset = if (0.0..=1.0).contains(&within) { place(within) } else { mix(place(0.0), place(1.0), within) };
    from + Vec4::new(offset.x, offset.y, 0.0, 0.0)
}

/// Where a group is within its parent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// How far it is moved.
    pub position: Vec2,
    /// Clockwise degrees.
    pub rotation: f32,
    /// Along its own axes.
    pub scale: Vec2,
    /// Degrees, as in CSS.
    pub skew: Vec2,
    /// The point that turning, skewing and scaling leave in place.
    pub origin: Vec2,
}

impl Default for Transform {
    fn default() -> Self {
        Self { position: Vec2::ZERO, rotation: 0.0, scale: Vec2::ONE, skew: Vec2::ZERO, origin: Vec2::ZERO }
    }
}

impl Transform {
    /// Takes p to position + origin + rotation · skew · scale · (p − origin).
    #[inline]
    pub fn to_affine(&self) -> Affine2 {
        let mut matrix = Mat2::from_diagonal(self.scale);
        if self.skew != Vec2::ZERO {
            matrix = Mat2::from_cols_array(&[1.0, self.skew.y.to_radians().tan(), self.skew.x.to_radians().tan(), 1.0])
                * matrix;
        }
        if self.rotation != 0.0 {
            matrix = Mat2::from_angle(self.rotation.to_radians()) * matrix;
        }
        Affine2::from_mat2_translation(matrix, self.position + self.origin - matrix * self.origin)
    }

    /// One that gives `affine`, with its origin at zero and a skew along x only.
    pub fn from_affine(affine: Affine2) -> Self {
        let (x_axis, y_axis) = (affine.matrix2.x_axis, affine.matrix2.y_axis);
        let along = x_axis.try_normalize().or((-y_axis.perp()).try_normalize()).unwrap_or(Vec2::X);
        let scale = vec2(x_axis.length(), along.perp_dot(y_axis));
        let skew = if scale.y == 0.0 { 0.0 } else { (along.dot(y_axis) / scale.y).atan().to_degrees() };
        let rotation = along.to_angle().to_degrees();
        Self { position: affine.translation, rotation, scale, skew: Vec2::X * skew, origin: Vec2::ZERO }
    }

    /// Sets `property`, if it is one of a transform's.
    #[inline]
    pub fn set(&mut self, property: Property, value: Vec4) {
        let pair = vec2(value.x, value.y);
        match property {
            Property::Position => self.position = pair,
            Property::X => self.position.x = value.x,
            Property::Y => self.position.y = value.x,
            Property::Rotation => self.rotation = value.x,
            Property::Scale => self.scale = pair,
            Property::ScaleX => self.scale.x = value.x,
            Property::ScaleY => self.scale.y = value.x,
            Property::Skew => self.skew = pair,
            Property::Origin => self.origin = pair,
            _ => {}
        }
    }
}

/// A blurred copy of a picture's outline, drawn under it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shadow {
    /// How far it is moved.
    pub offset: Vec2,
    /// The standard deviation of its blur.
    pub blur: f32,
    /// Its colour where the picture is opaque.
    pub color: Color,
}

impl Default for Shadow {
    fn default() -> Self {
        Self { offset: Vec2::ZERO, blur: 0.0, color: Color::BLACK.faded(0.5) }
    }
}

/// A group's properties, but for its transform, spin and time, at one value of its parameters. Where one
/// is `None`, each part keeps its own. [`Property`] says what they mean.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Settings {
    pub opacity: f32,
    pub blur: f32,
    pub shadow: Option<Shadow>,
    pub fill_opacity: f32,
    pub border_opacity: f32,
    pub border_width: Option<f32>,
    pub dash_offset: Option<f32>,
    pub trim_start: Option<f32>,
    pub trim_end: Option<f32>,
    pub trim_offset: Option<f32>,
    pub copies: Option<f32>,
    pub copy_scale: Option<f32>,
    pub copy_spread: Option<f32>,
}

impl Default for Settings {
    fn default() -> Self {
        Self::PLAIN
    }
}

impl Settings {
    /// Those of a group with no channels.
    pub const PLAIN: Self = Self {
        opacity: 1.0,
        blur: 0.0,
        shadow: None,
        fill_opacity: 1.0,
        border_opacity: 1.0,
        border_width: None,
        dash_offset: None,
        trim_start: None,
        trim_end: None,
        trim_offset: None,
        copies: None,
        copy_scale: None,
        copy_spread: None,
    };

    /// Sets `property`, if it is one of these, to the nearest value that it can have.
    #[inline]
    pub fn set(&mut self, property: Property, value: Vec4) {
        let (unit, length) = (value.x.clamp(0.0, 1.0), value.x.max(0.0));
        match property {
            Property::Opacity => self.opacity = unit,
            Property::Blur => self.blur = length,
            Property::Shadow => {
                let shadow = self.shadow.get_or_insert_default();
                (shadow.offset, shadow.blur) = (vec2(value.x, value.y), value.z.max(0.0));
            }
            Property::ShadowColor => {
                self.shadow.get_or_insert_default().color = value.clamp(Vec4::ZERO, Vec4::ONE).to_array().into()
            }
            Property::FillOpacity => self.fill_opacity = unit,
            Property::BorderOpacity => self.border_opacity = unit,
            Property::BorderWidth => self.border_width = Some(length),
            Property::DashOffset => self.dash_offset = Some(value.x),
            Property::Trim => (self.trim_start, self.trim_end) = (Some(value.x), Some(value.y)),
            Property::TrimStart => self.trim_start = Some(value.x),
            Property::TrimEnd => self.trim_end = Some(value.x),
            Property::TrimOffset => self.trim_offset = Some(value.x),
            Property::Copies => self.copies = Some(length.min(crate::limits::COPIES as f32)),
            Property::CopyScale => self.copy_scale = Some(value.x),
            Property::CopySpread => self.copy_spread = Some(value.x),
            _ => {}
        }
    }

    /// The trim of a part whose own is `own`.
    #[inline]
    pub fn trim(&self, own: Trim) -> Trim {
        Trim {
            start: self.trim_start.unwrap_or(own.start),
            end: self.trim_end.unwrap_or(own.end),
            offset: self.trim_offset.unwrap_or(own.offset),
            ..own
        }
    }

    /// The copies of a figure whose own are `own`.
    #[inline]
    pub fn copies(&self, own: super::Copies) -> super::Copies {
        super::Copies {
            count: self.copies.unwrap_or(own.count),
            scale: self.copy_scale.unwrap_or(own.scale),
            spread: self.copy_spread.unwrap_or(own.spread),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::keyframes::Keyframes;

    #[test]
    fn properties_are_listed_in_their_own_order() {
        assert!(Property::ALL.iter().enumerate().all(|(index, (property, ..))| *property as usize == index));
    }

    #[test]
    fn any_affine_transform_comes_apart_and_goes_back_together() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..100 {
            let affine = Affine2::from_cols_array(&std::array::from_fn(|_| 4.0 * random.f32() - 2.0));
            assert!(Transform::from_affine(affine).to_affine().abs_diff_eq(affine, 1e-3), "{affine}");
        }
    }

    #[test]
    fn a_curved_way_is_travelled_at_an_even_pace() {
        let keys = Keyframes::even(vec![Vec4::ZERO, Vec4::X * 100.0]).unwrap();
        let way =
            Channel { curves: vec![[vec2(0.0, 90.0), vec2(-5.0, 0.0)]], ..Channel::new(Property::Position, keys) };
        let steps: Vec<_> =
            (0..20).map(|step| [0.0, 0.05].map(|on| way.at(Vec2::X * (0.05 * step as f32 + on)))).collect();
        let (first, last) = (steps[0][0].distance(steps[0][1]), steps[19][1]);
        assert!(steps.iter().all(|[from, to]| (from.distance(*to) / first - 1.0).abs() < 0.06) && last.x > 99.9);
    }
}
