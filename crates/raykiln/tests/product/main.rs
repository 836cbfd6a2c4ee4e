//! End-to-end tests of the library and the program, through their public interfaces.

mod access;
mod animation;
mod blocks;
mod camera;
mod cases;
mod color;
mod command;
mod convert;
#[cfg(all(feature = "viewer", target_os = "linux"))]
mod desktop;
mod docs;
mod engines;
mod environments;
mod executable;
mod explain;
mod figure_shapes;
mod film;
mod glass;
mod gltf;
mod instances;
mod lights;
mod models;
mod native;
mod noise;
mod opacity;
mod output;
mod path_tracing;
mod points;
mod pov_command;
mod pov_language;
mod precision;
mod readers;
mod sampling;
mod shading;
mod shards;
mod solids;
mod stage;
mod support;
mod tables;
mod textures;
#[cfg(all(feature = "viewer", target_os = "linux"))]
mod viewer;
