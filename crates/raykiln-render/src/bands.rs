//! The tile scheduler. It hands out strips of tiles, and joins the results into bands of whole rows.
//!
//! A band is output as soon as it and all the bands above it are done. An image can thus be encoded while it is
//! rendered, and never needs to be in memory whole.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use bytemuck::Pod;
use raykiln_scene::Size;

use crate::film::{Rect, TILE};

/// Receives the next rows of an image. `Break` cancels the render.
pub type TakeRows<'a, C = u8> = &'a mut (dyn FnMut(&[C]) -> ControlFlow<()> + Send);

pub struct Bands<'a, C> {
    width: usize,
    height: usize,
    channels: usize,
    strip_width: usize,
    next_strip: AtomicUsize,
    open: Mutex<Open<C>>,
    take: Mutex<TakeRows<'a, C>>,
}

/// The bands that have been started and not yet output.
struct Open<C> {
    first: usize,
    /// The channels of each band, and how many of its columns are done.
    bands: VecDeque<(Vec<C>, usize)>,
    spare: Vec<Vec<C>>,
}

impl<'a, C: Pod> Bands<'a, C> {
    /// Each pixel has this many `channels`.
    pub fn new(size: Size, channels: usize, threads: usize, take: TakeRows<'a, C>) -> Self {
        // Wide strips keep a thread to one part of the scene; many strips let threads finish together.
        let tiles = size.area() as usize / (TILE * TILE);
        Self {
            width: size.width as usize,
            height: size.height as usize,
            channels,
            strip_width: TILE * (tiles / (256 * threads)).clamp(1, 16),
            next_strip: AtomicUsize::new(0),
            open: Mutex::new(Open { first: 0, bands: VecDeque::new(), spare: Vec::new() }),
            take: Mutex::new(take),
        }
    }

    /// The next few tiles of a row, starting from the top.
    pub fn next_strip(&self) -> Option<Rect> {
        let (number, across) = (self.next_strip.fetch_add(1, Relaxed), self.width.div_ceil(self.strip_width));
        let (left, top) = (number % across * self.strip_width, (number / across).checked_mul(TILE)?);
        (top < self.height).then(|| Rect {
            left: left as i32,
            top: top as i32,
            width: self.strip_width.min(self.width - left),
            height: TILE.min(self.height - top),
        })
    }

    /// Stops handing out strips.
    pub fn cancel(&self) {
        self.next_strip.store(usize::MAX / 2, Relaxed);
    }

    /// Adds the channels of a finished strip, which are given row by row.
    pub fn add(&self, strip: Rect, channels: &[C]) -> ControlFlow<()> {
        let (mut open, row) = (lock(&self.open), self.width * self.channels);
        let place = strip.top as usize / TILE - open.first;
        while open.bands.len() <= place {
            let band = open.spare.pop().unwrap_or_default();
            open.bands.push_back((band, 0));
        }
        let (band, done) = &mut open.bands[place];
        band.resize(strip.height * row, C::zeroed());
        for (row, part) in band.chunks_mut(row).zip(channels.chunks(strip.width * self.channels)) {
            row[strip.left as usize * self.channels..][..part.len()].copy_from_slice(part);
        }
        *done += strip.width;
        drop(open);
        self.flush()
    }

    /// Outputs the bands that are ready, unless another thread is doing so. Call it once more at the end.
    pub fn flush(&self) -> ControlFlow<()> {
        let Ok(mut take) = self.take.try_lock() else { return ControlFlow::Continue(()) };
        while let Some(band) = self.ready_band() {
            take(&band)?;
            lock(&self.open).spare.push(band);
        }
        ControlFlow::Continue(())
    }

    fn ready_band(&self) -> Option<Vec<C>> {
        let mut open = lock(&self.open);
        open.bands.front().filter(|band| band.1 == self.width)?;
        open.first += 1;
        Some(open.bands.pop_front()?.0)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
