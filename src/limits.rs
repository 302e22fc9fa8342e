//! The largest inputs accepted. Anything larger is refused before memory is reserved for it.

/// Bytes in a file.
pub const FILE_BYTES: u64 = 16 << 20;
/// Tables in a TOML file: its groups, points, parts, gradients and so on.
pub const TOML_TABLES: usize = 250_000;
/// Lists in a TOML file. Each `[x, y]` is one.
pub const TOML_LISTS: usize = 2_000_000;
/// Bytes of the keys of a shape file, counting those of a group once for each part or point that takes them over.
pub const INHERITED_BYTES: usize = 64 << 20;
/// Bytes in a recording of an app's input: many hours of a moving mouse.
pub const REPLAY_BYTES: u64 = 256 << 20;
/// Control points in a shape or sound.
pub const CONTROL_POINTS: usize = 1024;
/// Vertices in one control point.
pub const VERTICES: usize = 200_000;
/// Vertices in all of a shape's control points together.
pub const SHAPE_VERTICES: usize = 4_000_000;
/// Rotated copies of a shape.
pub const COPIES: usize = 1024;
/// A shape's most vertices times its most copies.
pub const DRAWN_VERTICES: usize = 4_000_000;
/// Groups in a shape.
pub const GROUPS: usize = 65_536;
/// Groups within each other, counting those that clip, mask or carry them.
pub const GROUP_DEPTH: usize = 256;
/// Groups that one instance draws, counting a clip or mask once for each group that it limits.
pub const DRAWN_GROUPS: usize = 1 << 20;
/// Clips, masks and other layers within each other.
pub const LAYER_DEPTH: usize = 32;
/// Pixels in all the clips, masks and other layers of one picture on the GPU. Each takes 4 bytes.
pub const LAYER_PX: u64 = 1 << 28;
/// Named parameters of a shape, and its states.
pub const PARAMETERS: usize = 256;
/// The standard deviation of a blur in a file, in its group's units.
pub const BLUR: f64 = 10_000.0;
/// The same, once it is drawn. A wider blur is drawn at this one.
pub const BLUR_PX: f32 = 512.0;
/// Pixels on a side of an image that fills a part.
pub const IMAGE_SIDE_PX: u32 = 8192;
/// Pixels in all the images of a shape file together.
pub const IMAGE_PX: u64 = 1 << 27;
/// Pixels on a side of the picture of an SVG effect. At a greater zoom, that picture is stretched.
pub const DRAWING_SIDE_PX: u32 = 4096;
/// Values read or made for a Lottie file, counting each use of a precomposition and each copy of a repeater.
pub const LOTTIE_VALUES: usize = 1 << 25;
/// Files in an archive.
pub const ARCHIVE_MEMBERS: usize = 4096;
/// Bytes that all of those unpack to.
pub const ARCHIVE_BYTES: u64 = 64 << 20;
/// Bytes in the WGSL of a material or an effect, and in any one array that it declares.
pub const SHADER_BYTES: usize = 256 << 10;
/// Different materials in a shape file. Each takes a pipeline of its own.
pub const MATERIALS: usize = 256;
/// Uniforms in a material or an effect, not counting its textures.
pub const UNIFORMS: usize = 32;
/// Textures in a material or an effect.
pub const TEXTURES: usize = 8;
/// Stops in a gradient, and lengths in a dash pattern.
pub const STOPS: usize = 256;
/// Bytes in the `text` of a part.
pub const TEXT_BYTES: usize = 4096;
/// The magnitude of any number in a file. Its square must stay far inside an `f32`.
pub const MAGNITUDE: f64 = 1e9;
/// Components in one channel of a sound.
pub const COMPONENTS: usize = 1024;
/// Bands of noise in one channel of a sound.
pub const BANDS: usize = 128;
/// Corners in one curve of a sound.
pub const CORNERS: usize = 100_000;
/// Marks in one channel of a sound.
pub const MARKS: usize = 64;
/// Seconds in a recording that is analysed.
pub const RECORDING_SECONDS: f64 = 60.0;
/// Bytes in such a recording.
pub const RECORDING_BYTES: u64 = 256 << 20;
/// Seconds in a sound.
pub const SOUND_SECONDS: f64 = 600.0;
/// Frames a second in a sound file.
pub const RATES: std::ops::RangeInclusive<u32> = 1_000..=384_000;
/// Components times frames, in one channel of a sound file.
pub const SINE_SAMPLES: f64 = 3e10;
/// Voices that a mixer can be set to play at once.
pub const VOICES: usize = 1024;
/// Echoes in a chain.
pub const ECHOES: usize = 16;
/// The delay of an echo.
pub const ECHO_SECONDS: f64 = 10.0;
/// Pixels on a side of a picture.
pub const SIDE_PX: u32 = 16_384;
/// Frames in an animation.
pub const FRAMES: usize = 10_000;
/// Pixels in all of an animation's frames together.
pub const ANIMATION_PX: u64 = 1 << 35;
