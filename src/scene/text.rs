//! Text in a scene.
