use crate::{Options, RenderError};
use glam::Vec4;
use raykiln_scene::Settings;
pub const REACH: usize = 32;
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Estimate {
    pub radiance: [f32; 4],
    pub variance: [f32; 4],
    pub albedo: [f32; 3],
    pub normal: [f32; 3],
}
pub fn denoise(estimates: &[Estimate], _: &Settings, _: &Options) -> Result<Vec<Vec4>, RenderError> {
    Ok(estimates.iter().map(|it| it.radiance.into()).collect())
}
