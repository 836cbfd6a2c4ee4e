//! Encodes MP4 and WebM by piping raw frames to the `ffmpeg` program.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use raykiln_scene::Size;
use tempfile::TempDir;

use super::Frames;

/// H.264 in 4:2:0 is what browsers, PowerPoint and QuickTime all play. `faststart` puts the index first, so
/// that playback can begin during a download.
const MP4: &str = "-c:v libx264 -crf 16 -movflags +faststart -f mp4";

const WEBM: &str = "-c:v libvpx-vp9 -crf 20 -b:v 0 -cpu-used 3 -row-mt 1 -f webm";

/// Converts RGB with the BT.709 matrix and tags the result, because players otherwise guess the matrix from
/// the size. The transfer function is tagged as sRGB, which it is: QuickTime would brighten a BT.709 one.
const COLOR_FILTERS: &str = "scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd+full_chroma_inp,\
    setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1";

/// `ffmpeg` must seek in its output, and would read a name such as `a:b` or `-a` as a protocol or an option.
/// It therefore writes this file in a temporary folder, and never sees the user's name.
const VIDEO: &str = "video";

/// The running encoders, by process ID. They are kept here so that an interrupt handler can reach them.
static RUNNING: Mutex<BTreeMap<u32, Process>> = Mutex::new(BTreeMap::new());

fn running() -> MutexGuard<'static, BTreeMap<u32, Process>> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A running `ffmpeg`. Dropping it kills the process, and then deletes its folder.
struct Process {
    child: Child,
    folder: TempDir,
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// Drops the process with this ID when it goes out of scope.
struct Registration(u32);

impl Drop for Registration {
    fn drop(&mut self) {
        running().remove(&self.0);
    }
}

pub fn abort_all() {
    let mut running = running();
    running.clear();
    // The lock stays held, so that no thread starts another encoder or reports this one's death as an error.
    std::mem::forget(running);
}

pub fn check() -> io::Result<()> {
    Command::new("ffmpeg").arg("-version").output().map(drop).map_err(spawn_failure)
}

fn spawn_failure(error: io::Error) -> io::Error {
    io::Error::other(match error.kind() {
        io::ErrorKind::NotFound => "MP4 and WebM need the program `ffmpeg`, which is not on the PATH; \
            install it, or write a GIF or an APNG"
            .to_owned(),
        _ => format!("cannot run `ffmpeg`: {error}"),
    })
}

pub fn write_mp4(frames: Frames, writer: &mut dyn Write) -> io::Result<()> {
    let channels = frames.channels();
    let Frames { size, rate, pixels, .. } = frames;
    // 4:2:0 H.264 stores the chroma of whole 2x2 blocks.
    let even = Size::new(size.width.next_multiple_of(2), size.height.next_multiple_of(2));
    let pixels = &mut pixels.map(|pixels| Ok(padded(over_white(pixels?, channels), size, even)));
    encode(Frames { size: even, has_alpha: false, rate, pixels }, MP4, writer)
}

pub fn write_webm(frames: Frames, writer: &mut dyn Write) -> io::Result<()> {
    encode(frames, WEBM, writer)
}

/// Composites RGBA over white, as a page or a slide would show it.
fn over_white(pixels: Vec<u8>, channels: usize) -> Vec<u8> {
    if channels == 3 {
        return pixels;
    }
    let blend = |&[red, green, blue, alpha]: &[u8; 4]| {
        [red, green, blue].map(|value| 255 - ((u16::from(255 - value) * u16::from(alpha) + 127) / 255) as u8)
    };
    pixels.as_chunks().0.iter().flat_map(blend).collect()
}

/// Enlarges an RGB image by repeating its last column and its last row.
fn padded(pixels: Vec<u8>, size: Size, larger: Size) -> Vec<u8> {
    if size == larger {
        return pixels;
    }
    let pixel = |x: u32, y: u32| {
        let index = y.min(size.height - 1) as usize * size.width as usize + x.min(size.width - 1) as usize;
        pixels.as_chunks::<3>().0[index]
    };
    (0..larger.height).flat_map(|y| (0..larger.width).flat_map(move |x| pixel(x, y))).collect()
}

fn encode(frames: Frames, codec: &str, writer: &mut dyn Write) -> io::Result<()> {
    let mut log = tempfile::tempfile()?;
    let (registration, mut pipe) = spawn(&frames, codec, log.try_clone()?)?;
    let mut piped = Ok(());
    for pixels in frames.pixels {
        piped = pipe.write_all(&pixels?);
        if piped.is_err() {
            break;
        }
    }
    drop(pipe);

    // Standard output closes when the process exits. Waiting for that does not hold the lock.
    let aborted = || io::Error::other("`ffmpeg` was stopped");
    let stdout = running().get_mut(&registration.0).and_then(|process| process.child.stdout.take());
    io::copy(&mut stdout.ok_or_else(aborted)?, &mut io::sink())?;
    let (status, video) = {
        let mut running = running();
        let process = running.get_mut(&registration.0).ok_or_else(aborted)?;
        (process.child.wait()?, process.folder.path().join(VIDEO))
    };
    if !status.success() || piped.is_err() {
        let mut message = Vec::new();
        log.rewind()?;
        log.read_to_end(&mut message)?;
        let message = format!("`ffmpeg` failed ({status})\n{}", String::from_utf8_lossy(&message));
        return Err(io::Error::other(message.trim_end()));
    }
    io::copy(&mut File::open(video)?, writer).map(drop)
}

fn spawn(frames: &Frames, codec: &str, log: File) -> io::Result<(Registration, ChildStdin)> {
    let Frames { size: Size { width, height }, rate, .. } = frames;
    let (input, output) = if frames.has_alpha { ("rgba", "yuva420p") } else { ("rgb24", "yuv420p") };
    let arguments = format!(
        "-loglevel error -f rawvideo -pixel_format {input} -video_size {width}x{height} -framerate {rate} \
         -i pipe:0 -vf {COLOR_FILTERS} -pix_fmt {output} {codec}"
    );
    let mut command = Command::new("ffmpeg");
    command.args(arguments.split(' ')).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log);
    // Ctrl-C would otherwise reach `ffmpeg` too, and its exit could be reported in place of the interrupt.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);

    let mut running = running();
    let folder = TempDir::with_prefix("raykiln-")?;
    let mut url = std::ffi::OsString::from("file:");
    url.push(folder.path().join(VIDEO));
    let mut process = Process { child: command.arg(url).spawn().map_err(spawn_failure)?, folder };
    let pipe = process.child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
    let id = process.child.id();
    running.insert(id, process);
    Ok((Registration(id), pipe))
}
