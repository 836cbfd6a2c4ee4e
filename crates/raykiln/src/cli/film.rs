//! `raykiln render` for many frames. One thread writes each while the rest render the next.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};

use raykiln::{Diagnostic, Film, Frame, ImageFormat, Loaded, MovieFormat, Output, Picture, Size};

use crate::cli::args::RenderArgs;
use crate::cli::console::counted;
use crate::cli::numbered::Numbered;
use crate::cli::render::Order;
use crate::cli::tally::{Phase, Tally};
use crate::cli::{Failure, files, input};

const TURNTABLE: [u32; 2] = [1, 100];
const RATE: f64 = 25.0;

pub fn is_asked(args: &RenderArgs) -> bool {
    args.film.frames.is_some() || args.film.turntable
}

pub fn no_such_format(path: &Path) -> Diagnostic {
    Diagnostic::new(
        path,
        "a film is .gif, .apng, or pictures with #### in their name for each number; for video, pipe `-o -` to ffmpeg",
    )
}

/// The first frame that the command line itself names.
pub fn first_asked(args: &RenderArgs) -> Option<Frame> {
    args.film.frames.map(Frame::first_of).or_else(|| args.picture.input.job.as_ref()?.options.frame)
}

/// `None` if a single picture is wanted.
pub fn first_frame(Order { args, output, .. }: &Order, loaded: &Loaded) -> Option<Frame> {
    let (keyed, is_movie) =
        (loaded.animation.as_ref().map(|it| it.ends()), MovieFormat::of(output.path()).is_some());
    let is_wanted = args.film.turntable
        || is_movie
        || (keyed.is_some() && Numbered::from_pattern(output.path()).is_some());
    let usual = if args.film.turntable { TURNTABLE } else { [1, 1] };
    first_asked(args).or_else(|| is_wanted.then(|| Frame::first_of(keyed.unwrap_or(usual))))
}

/// Where the frames go.
enum Reel {
    Numbered(Numbered),
    Movie(MovieFormat),
    /// All to the output itself: a lone frame, or a stream of them.
    Plain,
}

impl Reel {
    fn new(order @ Order { args, output, .. }: &Order, [first, last]: [u32; 2]) -> Result<Self, Diagnostic> {
        let path = output.path();
        let reel = match (&args.picture.input.job, MovieFormat::of(path), Numbered::from_pattern(path)) {
            (Some(_), ..) if output.file().is_none() => Self::Plain,
            (Some(job), ..) => Self::Numbered(Numbered::after_stem(path, "", job.digits)),
            (_, Some(_), Some(_)) => return Err(no_such_format(path)),
            (_, Some(movie), _) => Self::Movie(movie),
            (.., Some(numbered)) => Self::Numbered(numbered),
            _ if args.output.is_none() => {
                Self::Numbered(Numbered::after_stem(path, "-", last.to_string().len().max(4)))
            }
            _ if first == last || output.file().is_none() => Self::Plain,
            // A `%` is meant for a number, as other programs take it.
            _ if order.format()? == ImageFormat::Png
                && !path.file_name().unwrap_or_default().as_encoded_bytes().contains(&b'%') =>
            {
                Self::Movie(MovieFormat::Apng)
            }
            _ => return Err(no_such_format(path)),
        };
        if (args.shard.is_some() || args.film.resume) && !matches!(reel, Self::Numbered(_)) {
            return Err(Diagnostic::new(
                path,
                "`--shard` and `--resume` need a picture for each frame, such as `frame-####.png`",
            ));
        }
        Ok(reel)
    }

    fn write(
        &self,
        order: &Order,
        format: ImageFormat,
        inputs: &[PathBuf],
        numbers: &[u32],
        pictures: Receiver<Picture>,
    ) -> Result<(), Failure> {
        if let Self::Movie(movie) = self {
            let rate = order.args.film.fps.unwrap_or(RATE);
            return files::write(&[(&order.output, &|writer| {
                movie.encode(pictures.iter(), numbers.len() as u32, rate, writer)
            })]);
        }
        numbers.iter().zip(pictures).try_for_each(|(&number, picture)| {
            let output = if let Self::Numbered(names) = self {
                Output::check(&names.path(number))?
            } else {
                order.output.clone()
            };
            files::refuse_clashes(&Vec::from_iter(order.stats.iter().chain([&output])), inputs)?;
            files::write(&[(&output, &|writer| format.encode(&picture, writer))])
        })
    }
}

pub fn run(
    order @ Order { args, .. }: &Order,
    loaded: Loaded,
    first: Frame,
    mut tally: Tally,
) -> Result<(), Failure> {
    let (reel, settings) = (Reel::new(order, first.ends)?, order.settings(loaded.scene.settings));
    let format = if let Reel::Movie(_) = reel { ImageFormat::Png } else { order.format()? };
    order.refuse_lost_alpha(&settings, format)?;
    let mut numbers = args
        .picture
        .input
        .job
        .as_ref()
        .map_or_else(|| (first.ends[0]..=first.ends[1]).collect(), |job| job.frames.clone());
    if let Some(shard) = args.shard {
        numbers = shard.of(numbers.into_iter()).collect();
    }
    let share = numbers.len();
    if let (Reel::Numbered(names), true) = (&reel, args.film.resume) {
        numbers.retain(|&number| !is_finished(&names.path(number), settings.size));
    }

    let (inputs, source, size) = (loaded.files.clone(), args.picture.input.clone(), args.picture.size);
    if loaded.reads_clock && !inputs[0].is_file() {
        return Err(Diagnostic::new(
            &inputs[0],
            "this scene is read again for each frame, so it must be a file",
        )
        .into());
    }
    input::warn_if_blank(&loaded);
    let film = Film::new(loaded, move |frame| input::load_frame(&source, size, Some(frame)))?;
    input::warn_if_degenerate(&film.still().scene);

    std::thread::scope(|scope| {
        let (sender, pictures) = mpsc::sync_channel(1);
        let writer = scope.spawn(|| reel.write(order, format, &inputs, &numbers, pictures));
        let (bar, options) = (order.bar(numbers.len() as u64), order.options(format));
        for (done, &number) in (1..).zip(&numbers) {
            let frame = Frame { number, ..first };
            let mut shot = film.shot(frame)?;
            shot.settings = order.settings(shot.settings);
            let shot = if args.film.turntable { film.turned(shot, frame.phase()) } else { shot };
            tally.lap(Phase::Build);
            let rendered = shot.render(&options)?;
            tally.add_render(rendered.rays);
            if sender.send(rendered.picture).is_err() {
                break;
            }
            tally.lap(Phase::Write);
            bar.iter().for_each(|bar| bar.show(done));
        }
        drop(sender);
        writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })?;

    if let Some(stats) = &order.stats {
        files::write(&[(stats, &|writer| tally.write_json(writer))])?;
    }
    let name = if let Reel::Numbered(names) = reel {
        names.to_string()
    } else {
        order.output.path().display().to_string()
    };
    let skipped = if share > numbers.len() {
        format!(" ({} finished before)", share - numbers.len())
    } else {
        String::new()
    };
    order.say(&format!(
        "{name}: {}{skipped}, {}, {}",
        counted(numbers.len(), "frame"),
        settings.size,
        tally.summary()
    ));
    Ok(())
}

fn is_finished(path: &Path, size: Size) -> bool {
    path.is_file() && raykiln::load_picture(path).is_ok_and(|picture| picture.size == size)
}
