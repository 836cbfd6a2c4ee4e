//! Objects and textures as the language has them, where each can be opened again and changed.

mod item;
mod motif;
mod texture;

pub use item::{Body, Dress, Faces, Form, Item, Lamp, Look, Traits};
pub use motif::{Curve, Kind, Map, Motif, Normal, Pigment, natural_colors};
pub use texture::{Finish, Interior, Layer, Texture};
