//! Writing an animation's frames: to numbered images, a video, an animated image or a stream.

use std::io;
use std::path::Path;
use std::sync::mpsc::Receiver;

use raykiln::{Diagnostic, ImageFormat, Metadata, MovieFormat, Output, Picture};

use crate::cli::frame_names::FrameNames;
use crate::cli::task::RenderTask;
use crate::cli::{Failure, files};

pub fn unsupported_format(path: &Path) -> Diagnostic {
    Diagnostic::new(
        path,
        "unsupported file format for an animation; use .mp4, .webm, .gif, .apng, or an image name with #### for the frame number",
    )
}

pub enum FrameSink {
    Numbered(FrameNames),
    Movie(MovieFormat),
    /// Every frame goes to the output itself, which is either a single frame's file or a stream.
    Direct,
}

impl FrameSink {
    pub fn new(
        task @ RenderTask { args, output, .. }: &RenderTask,
        [first, last]: [u32; 2],
    ) -> Result<Self, Diagnostic> {
        let path = output.path();
        let sink = match (&args.image.input.job, MovieFormat::of(path), FrameNames::from_pattern(path)) {
            (Some(_), ..) if output.is_stream() => Self::Direct,
            (Some(job), ..) => Self::Numbered(FrameNames::after_stem(path, "", job.digits)),
            (_, Some(_), Some(_)) => return Err(unsupported_format(path)),
            (_, Some(movie), _) => Self::Movie(movie),
            (.., Some(numbered)) => Self::Numbered(numbered),
            _ if args.output.is_none() => {
                Self::Numbered(FrameNames::after_stem(path, "-", last.to_string().len().max(4)))
            }
            _ if first == last || output.is_stream() => Self::Direct,
            // A `%` suggests a printf-style frame number, as in ffmpeg, so the user does not want an APNG.
            _ if task.format()? == ImageFormat::Png
                && !path.file_name().unwrap_or_default().as_encoded_bytes().contains(&b'%') =>
            {
                Self::Movie(MovieFormat::Apng)
            }
            _ => return Err(unsupported_format(path)),
        };
        if (args.shard.is_some() || args.animation.resume) && !matches!(sink, Self::Numbered(_)) {
            return Err(Diagnostic::new(
                path,
                "`--shard` and `--resume` need a separate image for each frame, such as `frame-####.png`",
            ));
        }
        Ok(sink)
    }

    /// Returns one output per frame for numbered images, and otherwise a single output.
    pub fn outputs(&self, task: &RenderTask, numbers: &[u32]) -> Result<Vec<Output>, Diagnostic> {
        match self {
            Self::Numbered(names) => {
                numbers.iter().map(|&number| Output::check(&names.path(number))).collect()
            }
            _ => Ok(vec![task.output.clone()]),
        }
    }

    pub fn write(
        &self,
        task: &RenderTask,
        format: ImageFormat,
        outputs: &[Output],
        count: usize,
        images: Receiver<(Picture, Metadata)>,
    ) -> Result<(), Failure> {
        if let Self::Movie(movie) = self {
            let rate = task.args.animation.fps.unwrap_or(MovieFormat::DEFAULT_RATE);
            // The channel closes early if a frame cannot be rendered.
            let next = |_| images.recv().map(|(image, _)| image).map_err(io::Error::other);
            return files::write(&[(&task.output, &|writer| {
                movie.encode((0..count).map(next), rate, writer)
            })]);
        }
        outputs.iter().cycle().zip(images).try_for_each(|(output, (image, metadata))| {
            files::write(&[(output, &|writer| format.encode_with(&image, metadata, writer))])
        })
    }
}
