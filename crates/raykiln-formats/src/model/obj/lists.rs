//! The lists that faces index.

use glam::{DVec3, Vec2, Vec3};
use raykiln_scene::{Color, Encoding};

use crate::tokens::{Result, Tokens};

#[derive(Default)]
pub struct Lists {
    pub positions: Vec<DVec3>,
    /// As many as the positions, up to the last that has one.
    pub colors: Vec<Color>,
    pub uvs: Vec<Vec2>,
    pub normals: Vec<Vec3>,
}

impl Lists {
    /// How many positions, texture coordinates and normals there are.
    pub fn counts(&self) -> [usize; 3] {
        [self.positions.len(), self.uvs.len(), self.normals.len()]
    }

    pub fn append(&mut self, later: Self) {
        if !later.colors.is_empty() {
            self.colors.resize(self.positions.len(), Color::ONE);
        }
        self.positions.extend(later.positions);
        self.colors.extend(later.colors);
        self.uvs.extend(later.uvs);
        self.normals.extend(later.normals);
    }

    pub fn read_vertex(&mut self, tokens: &mut Tokens, line: u32, encoding: Encoding) -> Result<()> {
        self.positions.push(tokens.vector("a vertex")?);
        let mut extra = Vec::new();
        while tokens.is_on_line(line) {
            extra.push(tokens.weight("a weight or a colour")?);
        }
        if let [red, green, blue, ..] = extra[..] {
            let white = if red.max(green).max(blue) > 1.0 { 255.0 } else { 1.0 };
            self.colors.resize(self.positions.len() - 1, Color::ONE);
            self.colors
                .push([red, green, blue].map(|it| encoding.decode((it / white).clamp(0.0, 1.0))).into());
        }
        Ok(())
    }

    pub fn read_uv(&mut self, tokens: &mut Tokens, line: u32) -> Result<()> {
        let uv =
            glam::dvec2(tokens.number("u")?, if tokens.is_on_line(line) { tokens.number("v")? } else { 0.0 });
        self.uvs.push(uv.as_vec2().clamp(Vec2::MIN, Vec2::MAX));
        Ok(())
    }
}
