//! What each key means.

use std::path::{Path, PathBuf};

use raykiln_formats::reading::did_you_mean;
use raykiln_formats::{Diagnostic, ImageFormat};

use super::frames::Frames;
use super::{Gamma, Job, PovOptions};

/// Keys that cannot change a picture here.
const IDLE: &str = "all_console antialias_gamma antialias_threshold append_file bounding bounding_method \
    bounding_threshold bsp_baseaccesscost bsp_childaccesscost bsp_isectcost bsp_maxdepth \
    bsp_misschance buffer_output buffer_size compression continue_trace \
    create_continue_trace_log debug_console display display_gamma dither dither_method \
    draw_vistas fatal_console high_reproducibility jitter jitter_amount light_buffer \
    max_image_buffer_memory odd_field palette pause_when_done preview_end_size \
    preview_start_size radiosity radiosity_vain_pretrace remove_bounds render_block_size \
    render_block_step render_console render_pattern split_unions statistic_console \
    test_abort test_abort_count verbose video_mode vista_buffer warning_console \
    warning_level";

const COMMON: &str = "Antialias Antialias_Depth Clock Declare Height Input_File_Name Library_Path Output_Alpha \
    Output_File_Name Output_File_Type Output_to_File Quality Sampling_Method Width Work_Threads";

/// The options so far. A later one replaces an earlier.
pub struct Request {
    pub options: PovOptions,
    pub files: Vec<PathBuf>,
    pub warnings: Vec<Diagnostic>,
    input: Option<String>,
    output: String,
    writes: bool,
    format: Option<ImageFormat>,
    threads: Option<u16>,
    is_antialiased: bool,
    is_recursive: bool,
    depth: u32,
    frames: Frames,
}

impl Default for Request {
    fn default() -> Self {
        Self {
            // The current folder comes first.
            options: PovOptions { library: vec![PathBuf::new()], ..PovOptions::default() },
            files: Vec::new(),
            warnings: Vec::new(),
            input: None,
            output: String::new(),
            writes: true,
            format: None,
            threads: None,
            is_antialiased: false,
            is_recursive: false,
            depth: 3,
            frames: Frames::default(),
        }
    }
}

fn number(value: &str) -> Result<f64, String> {
    value
        .parse()
        .ok()
        .filter(|it: &f64| it.is_finite())
        .ok_or_else(|| format!("expected a number, found `{value}`"))
}

fn flag(value: &str) -> Result<bool, String> {
    match value.to_ascii_lowercase().as_str() {
        "on" | "yes" | "true" => Ok(true),
        "off" | "no" | "false" => Ok(false),
        _ => {
            number(value).map(|it| it != 0.0).map_err(|_| format!("expected `on` or `off`, found `{value}`"))
        }
    }
}

impl Request {
    /// Returns any warning.
    pub fn set(&mut self, key: &str, value: &str) -> Result<Option<&'static str>, String> {
        let options = &mut self.options;
        match key.to_ascii_lowercase().as_str() {
            "width" => options.size.width = number(value)? as u32,
            "height" => options.size.height = number(value)? as u32,
            "input_file_name" => self.input = Some(value.into()),
            "output_file_name" => self.output = value.into(),
            "output_to_file" => self.writes = flag(value)?,
            "output_alpha" => options.is_transparent = flag(value)?,
            "output_file_type" => {
                self.format = Some(match value.chars().next().unwrap_or_default().to_ascii_uppercase() {
                    'N' | 'S' => ImageFormat::Png,
                    'P' => ImageFormat::Ppm,
                    'T' | 'C' => ImageFormat::Tga,
                    'J' => ImageFormat::Jpeg,
                    'B' => ImageFormat::Bmp,
                    'E' => ImageFormat::Exr,
                    _ => {
                        return Err(
                            "raykiln does not support this file type; it writes N, P, T, C, J, B and E"
                                .into(),
                        );
                    }
                });
                if self.format != Some(ImageFormat::Jpeg) && value.len() > 1 {
                    return self.set("Bits_Per_Color", &value[1..]);
                }
            }
            "bits_per_color" | "bits_per_colour" if number(value)? > 8.0 => {
                return Ok(Some("the picture will have 8 bits a colour; for more, write EXR with +FE"));
            }
            "file_gamma" if value.eq_ignore_ascii_case("srgb") => options.file_gamma = Gamma::Srgb,
            "file_gamma" => {
                options.file_gamma = Gamma::new(number(value)? as f32).ok_or("a gamma runs from 0.1 to 10")?
            }
            "antialias" => self.is_antialiased = flag(value)?,
            "sampling_method" => self.is_recursive = number(value)? >= 2.0,
            "antialias_depth" => self.depth = (number(value)? as u32).clamp(1, 9),
            "quality" => options.quality = number(value)? as u8,
            "clock" => options.clock = number(value)?,
            "version" => options.version = Some(number(value)?),
            "work_threads" => self.threads = Some((number(value)? as u16).clamp(1, 1024)),
            "library_path" => options.library.push(value.into()),
            "include_header" => options.header = Some(value.into()),
            "declare" => {
                let (name, value) = value.split_once('=').ok_or("expected `Declare=Name=Number`")?;
                // The first counts, and so is declared last.
                options.declared.insert(0, (name.trim().into(), number(value.trim())?));
            }
            "initial_frame" => self.frames.ends[0] = number(value)?,
            "final_frame" => self.frames.ends[1] = number(value)?,
            "initial_clock" => self.frames.clocks[0] = number(value)?,
            "final_clock" => self.frames.clocks[1] = number(value)?,
            "subset_start_frame" => self.frames.subset[0] = Some(number(value)?),
            "subset_end_frame" => self.frames.subset[1] = Some(number(value)?),
            "frame_step" => self.frames.step = number(value)?,
            "cyclic_animation" => self.frames.is_cyclic = flag(value)?,
            "field_render" => self.frames.has_fields = flag(value)?,
            "start_row" | "start_column" if ![0.0, 1.0].contains(&number(value)?) => {
                return Err(partial(key));
            }
            "end_row" if ![1.0, options.size.height.into()].contains(&number(value)?) => {
                return Err(partial(key));
            }
            "end_column" if ![1.0, options.size.width.into()].contains(&number(value)?) => {
                return Err(partial(key));
            }
            "grayscale_output" if flag(value)? => {
                return Err("raykiln does not support `Grayscale_Output`".into());
            }
            "bits_per_color" | "bits_per_colour" | "grayscale_output" => {}
            "start_row" | "start_column" | "end_row" | "end_column" => {}
            lower if lower.ends_with("_command") => {
                return Ok((!value.is_empty()).then_some("raykiln never runs a command"));
            }
            lower if lower.ends_with("_return") || IDLE.split(' ').any(|it| it == lower) => {}
            "all_file" | "debug_file" | "fatal_file" | "render_file" | "statistic_file" | "warning_file"
            | "create_ini" => {
                return Ok((flag(value) != Ok(false)).then_some("raykiln writes no file but the picture"));
            }
            _ => return Err(format!("there is no option `{key}`{}", did_you_mean(key, COMMON.split(' ')))),
        }
        Ok(None)
    }

    pub fn into_job(mut self) -> Result<Job, Diagnostic> {
        let name = self.input.ok_or_else(|| {
            Diagnostic::new(Path::new("povray"), "no scene is named; give a `.pov` file, or +I and its name")
        })?;
        let spellings = self
            .options
            .library
            .iter()
            .flat_map(|folder| [folder.join(&name), folder.join(format!("{name}.pov"))]);
        let input =
            spellings.into_iter().find(|path| name != "-" && path.is_file()).unwrap_or_else(|| name.into());
        self.options.size.validate().map_err(|invalid| Diagnostic::new(&input, invalid))?;

        let mut output = PathBuf::from(&self.output);
        let format = self.format.or(ImageFormat::of(&output).ok()).unwrap_or(ImageFormat::Png);
        if self.output.is_empty() || self.output.ends_with(['/', '\\']) {
            let stem = if input == Path::new("-") { Path::new("stdin") } else { &input }
                .with_extension(format.extension());
            output =
                if self.output.is_empty() { stem } else { output.join(stem.file_name().unwrap_or_default()) };
        } else if self.output != "-"
            && ImageFormat::of(&output).ok() != Some(format)
            && !output.starts_with("/dev")
        {
            output = format!("{}.{}", self.output, format.extension()).into();
        }
        // At least as many samples as POV-Ray would spend on an edge.
        let samples = if self.is_recursive { 1 << (2 * self.depth.min(4)) } else { self.depth * self.depth };
        self.options.samples = if self.is_antialiased { samples.max(16) } else { 1 };
        self.options.is_transparent &= format.holds_alpha();
        if format.holds_floats() {
            self.options.file_gamma = Gamma::Power(1.0);
        }
        let (first, frames) = self.frames.resolve().map_err(|cause| Diagnostic::new(&input, cause))?;
        self.options.frame = first;
        let digits = first.map_or(0, |it| it.ends[1]).to_string().len();
        let Self { options, files, warnings, threads, .. } = self;
        Ok(Job {
            input,
            output: self.writes.then_some(output),
            format,
            frames,
            digits,
            threads,
            options,
            files,
            warnings,
        })
    }
}

fn partial(key: &str) -> String {
    format!("raykiln does not support rendering part of a picture by `{key}`")
}
