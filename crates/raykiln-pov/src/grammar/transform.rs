//! Transforms.

use glam::DAffine3;
use raykiln_scene::rotation;

use super::named;
use crate::Parser;
use crate::language::{Result, Token};

impl Parser<'_> {
    /// Reads a transform if one comes next.
    pub fn transform(&mut self) -> Result<Option<DAffine3>> {
        let transform = match self.take_word()? {
            "translate" => DAffine3::from_translation(self.vector()?),
            "rotate" => DAffine3::from_mat3(rotation(self.vector()?)),
            "scale" => {
                let scale = self.vector()?;
                if scale.abs().min_element() == 0.0 {
                    self.warn("a scale of 0 is taken as 1");
                }
                DAffine3::from_scale(scale.map(|it| if it == 0.0 { 1.0 } else { it }))
            }
            "matrix" => {
                self.expect('<')?;
                let columns = self.list(Self::float)?;
                self.expect('>')?;
                DAffine3::from_cols_array(&columns)
            }
            "transform" => self.transform_block()?,
            _ => return self.not_mine().map(|_| None),
        };
        if transform.inverse().is_finite() {
            Ok(Some(transform))
        } else {
            Err(self.error("this transform flattens everything"))
        }
    }

    pub fn transform_block(&mut self) -> Result<DAffine3> {
        if self.peek()? != Token::Sign('{')
            && let Some(named) = named!(self, Transform)
        {
            return Ok(*named);
        }
        self.expect('{')?;
        let (mut whole, mut is_inverse) = (DAffine3::IDENTITY, false);
        self.items("a transform", |parser| {
            match named!(parser, Transform)
                .map(|it| *it)
                .map_or_else(|| parser.transform(), |it| Ok(Some(it)))?
            {
                Some(step) => whole = step * whole,
                None if parser.eat_word("inverse")? => is_inverse = true,
                None => return Ok(false),
            }
            Ok(true)
        })?;
        Ok(if is_inverse { whole.inverse() } else { whole })
    }
}
