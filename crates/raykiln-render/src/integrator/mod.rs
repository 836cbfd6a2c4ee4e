//! Integrators, which turn the hits of a bundle into radiance and further rays.

mod passes;
mod path;
mod roulette;
mod whitted;

use fearless_simd::Simd;
use glam::Vec4;
use raykiln_kernel::{Isa, Stack};
use raykiln_scene::Pass;

use self::passes::PassIntegrator;
use self::path::PathIntegrator;
use self::whitted::WhittedIntegrator;
use crate::medium::AIR;
use crate::view::View;
use crate::wavefront::{Bundle, Context};

/// One thread's integrator. It is called once for each bundle, so dynamic dispatch costs nothing that can be measured.
pub trait Integrator<S: Simd> {
    /// Accumulates the light from a bundle's hits and misses into `pixels`, and queues the rays that continue its paths.
    fn shade(&mut self, bundle: &mut Bundle<S>, context: &mut Context<S>, pixels: &mut [Vec4]);

    /// Returns true if the integrator draws random numbers.
    fn is_stochastic(&self) -> bool {
        false
    }

    /// Returns true if the sampler should place the camera rays in their pixels, and not a pattern that all pixels share.
    fn is_jittered(&self) -> bool {
        false
    }

    /// The medium that camera rays start in.
    fn camera_medium(&self) -> u32 {
        AIR
    }
}

/// The integrator that a view's settings ask for.
pub fn new<'a, S: Isa>(simd: S, view: &'a View, stack: &mut Stack<S>) -> Box<dyn Integrator<S> + 'a> {
    match view.settings.pass {
        Pass::Color if view.settings.integrator == raykiln_scene::Integrator::Path => {
            Box::new(PathIntegrator::new(simd, view, stack))
        }
        Pass::Color => Box::new(WhittedIntegrator::new(simd, view, stack)),
        _ => Box::new(PassIntegrator { simd, view }),
    }
}
