//! Why reading stops: a mistake, or a feature that raykiln lacks.

use std::fmt::Display;
use std::rc::Rc;

use raykiln_formats::Diagnostic;
use raykiln_formats::reading::did_you_mean;

use super::lexer::Lexeme;
use super::value::Lack;
use super::{Token, Value};
use crate::Parser;

pub type Result<T> = std::result::Result<T, Box<Fault>>;

/// Keywords that are refused by name, wherever they stand.
const LACKING: &str = "aoi bicubic_patch black_hole blob bokeh cubic datetime density density_file density_map \
    dispersion double_illuminate facets fisheye function height_field image_pattern internal irid isosurface \
    julia julia_fractal lathe lemon light_group magnet material_map media mesh_camera no_bump_scale omnimax ovus panoramic \
    parametric pattern pavement photons pigment_pattern poly polynomial prism prod projected_through quartic \
    radiosity rainbow slope sor square subsurface sum superellipsoid text tiling toroidal triangular \
    ultra_wide_angle use_index vturbulence";

/// The keywords that a slip is most likely meant for.
const COMMON: &str = "ambient angle area_light background box camera checker clipped_by color color_map cone \
    cylinder difference diffuse direction disc finish global_settings interior intersection inverse \
    light_source location look_at material merge mesh mesh2 metallic no_shadow normal object orthographic \
    perspective phong phong_size pigment plane polygon reflection right rotate roughness scale specular sphere \
    spotlight texture torus transform translate transmit triangle turbulence union";

pub struct Fault {
    pub diagnostic: Diagnostic,
    /// A declaration can keep this for its name, and go on.
    pub lack: Option<Rc<Lack>>,
}

impl From<Diagnostic> for Box<Fault> {
    fn from(diagnostic: Diagnostic) -> Self {
        Box::new(Fault { diagnostic, lack: None })
    }
}

impl Lexeme<'_> {
    #[cold]
    pub fn error(&self, message: impl Display) -> Box<Fault> {
        self.start.file.error_at(self.span(), message).into()
    }
}

impl Parser<'_> {
    /// An error that marks the token last taken.
    #[cold]
    pub fn error(&self, message: impl Display) -> Box<Fault> {
        self.stream.last.error(message)
    }

    /// Refuses a feature at the token last taken.
    #[cold]
    pub fn lacks(&self, feature: impl Display) -> Box<Fault> {
        let (start, mut fault) =
            (self.stream.last.start, self.error(format_args!("raykiln does not support {feature}")));
        let place = format!("{}:{}", start.file.path.display(), start.line);
        fault.lack = Some(Rc::new(Lack { feature: feature.to_string(), place }));
        fault
    }

    /// Refuses the token last taken.
    #[cold]
    pub fn unexpected(&self, expected: impl Display) -> Box<Fault> {
        let last = &self.stream.last;
        let shown: String =
            last.start.file.text[last.span()].chars().take(40).flat_map(char::escape_debug).collect();
        let remark = match (last.token, &self.stream.named) {
            (Token::End, _) => return self.error(format_args!("expected {expected}, but the file ends")),
            (Token::Word(word), _) if LACKING.split(' ').any(|it| it == word) => return self.lacks(format_args!("`{word}`")),
            (Token::Name(name), Value::Lacking(lack)) => {
                let Lack { feature, place } = &**lack;
                let mut fault = self.error(format_args!("raykiln does not support {feature}, which `{name}` uses at {place}"));
                fault.lack = Some(Rc::clone(lack));
                return fault;
            }
            (Token::Name(_), value) => format!(", which is {}", value.kind()),
            (Token::Word(word), _) if word.starts_with(char::is_uppercase) && self.files.has_stand_ins => {
                ", which is not declared; if it is from one of POV-Ray's own includes, name their folder with +L".into()
            }
            (Token::Word(word), _) => did_you_mean(word, COMMON.split(' ').chain(self.names.all()).filter(|&it| it != word)),
            _ => String::new(),
        };
        self.error(format_args!("expected {expected}, found `{shown}`{remark}"))
    }

    /// Warns once about each place, and only about the first few.
    pub fn warn(&mut self, message: impl Display) {
        if self.files.journal.warnings.len() < 20
            && self.warned.insert((self.stream.last.start.file.path.clone(), self.stream.last.start.at))
        {
            let warning = self.error(message).diagnostic.into_warning();
            self.files.journal.warnings.push(warning);
        }
    }
}
