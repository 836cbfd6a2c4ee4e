//! Transforms.

use glam::{DAffine3, DQuat, DVec3, EulerRot};

use super::named;
use crate::Parser;
use crate::language::{Result, Token};

/// Turns about x, y and z in that order, in degrees.
pub fn rotation(angles: DVec3) -> DAffine3 {
    let DVec3 { x, y, z } = angles.map(f64::to_radians);
    let matrix = DAffine3::from_quat(DQuat::from_euler(EulerRot::ZYX, z, y, x)).matrix3;
    // Quarter turns must keep boxes along the axes, and planes on the steps of checkers.
    let tidy = |it: f64| if (it - it.round()).abs() < 1e-15 { it.round() } else { it };
    DAffine3::from_mat3(glam::DMat3::from_cols_array(&matrix.to_cols_array().map(tidy)))
}

impl Parser<'_> {
    /// Reads a transform if one comes next.
    pub fn transform(&mut self) -> Result<Option<DAffine3>> {
        let transform = match self.take_word()? {
            "translate" => DAffine3::from_translation(self.vector()?),
            "rotate" => rotation(self.vector()?),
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
