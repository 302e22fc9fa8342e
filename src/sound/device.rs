//! Plays a mixer through the sound card, and carries on when there is none.
//!
//! Opening or dropping a stream can hang, and a dead one may report nothing. So each stream has a
//! thread of its own that nobody waits for, and a supervisor judges it by the frames that it takes.
//! One that the system declares out of date, as when the default card changes, is replaced at once.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{BufferSize, ErrorKind, FromSample, SampleFormat, SizedSample, StreamConfig, SupportedBufferSize};

use super::audio::Audio;
use super::mixer::Mixer;
use super::tone::Frame;

/// Two buffers are in flight, which makes about 20 ms of latency.
const BUFFERS_A_SECOND: u32 = 100;
const POLL: Duration = Duration::from_millis(20);
/// A stream is given up if it takes this long to ask for its first frames, or for more.
const PATIENCE: [Duration; 2] = [Duration::from_millis(2500), Duration::from_millis(600)];
/// The pause between attempts doubles from the first of these to the second.
const BACK_OFF: [Duration; 2] = [Duration::from_millis(100), Duration::from_secs(1)];
/// While this many streams hang on a frozen server, no more are opened.
const MOST_STREAMS: usize = 8;

/// Whoever keeps time takes the mixer with `try_lock`, so nobody ever waits for it.
type Slot = Arc<Mutex<Mixer>>;

/// The default sound card, playing a mixer until this is dropped.
///
/// With no card, or one that vanishes, it logs one warning and keeps time in silence until there is one.
/// When the default card changes, it follows.
pub struct Speaker {
    audio: Audio,
    is_heard: Arc<AtomicBool>,
    _stop: Sender<()>,
}

impl Speaker {
    /// Starts playing `mixer`, at whatever rate the card has. It returns at once.
    pub fn new(mixer: Mixer) -> Self {
        let (audio, is_heard, (_stop, stop)) = (mixer.audio().clone(), Arc::<AtomicBool>::default(), mpsc::channel());
        let heard = is_heard.clone();
        thread::spawn(move || supervise(&Arc::new(Mutex::new(mixer)), &heard, &stop, open));
        Self { audio, is_heard, _stop }
    }

    /// The handle to play sounds with.
    pub fn audio(&self) -> &Audio {
        &self.audio
    }

    /// Whether a sound card is taking the output.
    pub fn is_heard(&self) -> bool {
        self.is_heard.load(Relaxed)
    }
}

impl Default for Speaker {
    fn default() -> Self {
        Self::new(Mixer::new(48_000))
    }
}

/// What a stream and its supervisor tell each other.
#[derive(Default)]
struct Health {
    frames: AtomicUsize,
    is_dismissed: AtomicBool,
    is_outdated: AtomicBool,
}

impl Health {
    /// Healthy streams report errors too, such as an underrun, or a change of card that the system
    /// has followed itself. After these others a stream is lost, or on Windows plays on to the old card.
    fn report(&self, error: ErrorKind) {
        if matches!(error, ErrorKind::StreamInvalidated | ErrorKind::DeviceNotAvailable | ErrorKind::HostUnavailable) {
            self.is_outdated.store(true, Relaxed);
        }
    }
}

/// Opens a stream that plays the mixer until it is dropped.
trait Opener<S>: Fn(&Slot, &Arc<Health>) -> Option<S> + Clone + Send + 'static {}

impl<S, F: Fn(&Slot, &Arc<Health>) -> Option<S> + Clone + Send + 'static> Opener<S> for F {}

/// One try at a stream. Dropping it dismisses the stream.
struct Attempt {
    health: Arc<Health>,
    thread: thread::JoinHandle<()>,
    frames: usize,
    last_progress: Instant,
}

impl Attempt {
    fn start<S>(slot: &Slot, open: impl Opener<S>) -> Self {
        let (slot, health) = (slot.clone(), Arc::<Health>::default());
        let own = health.clone();
        let thread = thread::spawn(move || {
            // ALSA would print a screenful for every attempt.
            #[cfg(target_os = "linux")]
            let _quiet = alsa::Output::local_error_handler();
            let stream = open(&slot, &own);
            while stream.is_some() && !own.is_dismissed.load(Relaxed) {
                thread::park();
            }
        });
        Self { health, thread, frames: 0, last_progress: Instant::now() }
    }

    fn is_alive(&mut self) -> bool {
        let frames = self.health.frames.load(Relaxed);
        if std::mem::replace(&mut self.frames, frames) != frames {
            self.last_progress = Instant::now();
        }
        !self.thread.is_finished()
            && !self.is_outdated()
            && self.last_progress.elapsed() < PATIENCE[usize::from(self.is_steady())]
    }

    fn is_outdated(&self) -> bool {
        self.health.is_outdated.load(Relaxed)
    }

    /// A server takes its first few buffers at once, and may then be slow to start.
    fn is_steady(&self) -> bool {
        self.frames > 8192
    }
}

impl Drop for Attempt {
    fn drop(&mut self) {
        self.health.is_dismissed.store(true, Relaxed);
        self.thread.thread().unpark();
    }
}

fn supervise<S>(slot: &Slot, is_heard: &AtomicBool, stop: &Receiver<()>, open: impl Opener<S>) {
    let mut attempt = Some(Attempt::start(slot, open.clone()));
    // The first sounds wait for the first attempt. After a failure, time must pass without a card.
    let (mut is_silent, mut has_told, mut pause) = (false, false, BACK_OFF[0]);
    let (mut retry, mut last_poll) = (Instant::now(), Instant::now());
    while stop.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
        let passed = std::mem::replace(&mut last_poll, Instant::now()).elapsed();
        // Any stream that never got going has failed, so that a card that always reports this is retried slowly.
        let ended = attempt.take_if(|attempt| !attempt.is_alive());
        if ended.is_some_and(|ended| !(ended.is_outdated() && ended.is_steady())) {
            if !std::mem::replace(&mut has_told, true) {
                log::warn!("no sound device is answering; carrying on in silence until one does");
            }
            (is_silent, retry, pause) = (true, last_poll + pause, (2 * pause).min(BACK_OFF[1]));
        }
        match &attempt {
            Some(steady) if steady.is_steady() => (is_silent, pause) = (false, BACK_OFF[0]),
            // Each stream holds the slot twice: in its thread, and in its callback.
            None if last_poll >= retry && Arc::strong_count(slot) < 2 * MOST_STREAMS => {
                attempt = Some(Attempt::start(slot, open.clone()))
            }
            _ => {}
        }
        let is_fed = attempt.as_ref().is_some_and(|attempt| attempt.frames > 0);
        is_heard.store(is_fed, Relaxed);
        if is_silent
            && !is_fed
            && let Ok(mut mixer) = slot.try_lock()
        {
            let frames = passed.as_secs_f64().min(0.25) * f64::from(mixer.audio().rate());
            mixer.skip(frames as usize);
        }
    }
}

fn open(slot: &Slot, health: &Arc<Health>) -> Option<cpal::Stream> {
    let device = cpal::default_host().default_output_device()?;
    let supported = device.default_output_config().ok()?;
    let wanted = supported.sample_rate() / BUFFERS_A_SECOND;
    let frames = match supported.buffer_size() {
        SupportedBufferSize::Range { min, max } => wanted.min(*max).max(*min),
        SupportedBufferSize::Unknown => wanted,
    };
    loop {
        match slot.try_lock() {
            _ if health.is_dismissed.load(Relaxed) => return None,
            Ok(mut mixer) => break mixer.set_rate(supported.sample_rate()),
            Err(_) => thread::sleep(Duration::from_millis(1)),
        }
    }
    macro_rules! by_format {
        ($($format:ident: $sample:ty),*) => {
            match supported.sample_format() {
                $(SampleFormat::$format => build::<$sample>,)*
                _ => build::<f32>,
            }
        };
    }
    let build = by_format!(
        I8: i8, I16: i16, I24: cpal::I24, I32: i32, I64: i64, U8: u8, U16: u16, U24: cpal::U24, U32: u32, U64: u64, F64: f64
    );
    let with_size = |buffer_size| build(&device, StreamConfig { buffer_size, ..supported.config() }, slot, health);
    with_size(BufferSize::Fixed(frames)).or_else(|| with_size(BufferSize::Default))
}

fn build<T: SizedSample + FromSample<f32>>(
    device: &cpal::Device,
    config: StreamConfig,
    slot: &Slot,
    health: &Arc<Health>,
) -> Option<cpal::Stream> {
    let (slot, health, channels) = (slot.clone(), health.clone(), usize::from(config.channels).max(1));
    let told = health.clone();
    let callback = move |samples: &mut [T], _: &_| serve(&slot, &health, samples, channels);
    let stream = device.build_output_stream(config, callback, move |error| told.report(error.kind()), None).ok()?;
    stream.play().ok().map(|()| stream)
}

/// The audio callback. A mono card gets both sides mixed, and channels past the second get silence.
fn serve<T: SizedSample + FromSample<f32>>(slot: &Slot, health: &Health, samples: &mut [T], channels: usize) {
    samples.fill(T::EQUILIBRIUM);
    let Some(Ok(mut mixer)) = (!health.is_dismissed.load(Relaxed)).then(|| slot.try_lock()) else { return };
    let mut buffer: [Frame; 256] = [[0.0; 2]; 256];
    for samples in samples.chunks_mut(buffer.len() * channels) {
        let frames = &mut buffer[..samples.len() / channels];
        mixer.fill(frames);
        for (out, &[left, right]) in samples.chunks_exact_mut(channels).zip(&*frames) {
            let sides = if channels == 1 { [left.midpoint(right); 2] } else { [left, right] };
            // Exactly 1 overflows a 24-bit sample.
            out.iter_mut().zip(sides).for_each(|(out, side)| *out = T::from_sample(side.clamp(-1.0, 0.999_999)));
        }
        health.frames.fetch_add(frames.len(), Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sound::model::Sound;

    fn served<T: SizedSample + FromSample<f32>>(channels: usize) -> Vec<T> {
        let mixer = Mixer::new(48_000);
        let quarter_rate = "duration = 1\n[[point]]\nleft = { frequency = 12000, loudness = 0.5 }";
        mixer.audio().play(&Sound::from_toml(quarter_rate).unwrap());
        let (slot, health) = (Arc::new(Mutex::new(mixer)), Health::default());
        let mut samples = vec![T::EQUILIBRIUM; 1001 * channels];
        // Some systems allocate a mutex on its first use, as `open` has seen to.
        drop(slot.try_lock());
        let memory = allocation_counter::measure(|| serve(&slot, &health, &mut samples, channels));
        assert_eq!((memory.count_total, memory.count_current), (0, 0));
        samples.split_off(1000 * channels)
    }

    #[test]
    fn a_stream_that_plays_on_to_the_old_default_card_is_replaced() {
        let slot = Arc::new(Mutex::new(Mixer::new(48_000)));
        let ((opened, streams), (_stop, stop), own) = (mpsc::channel(), mpsc::channel(), slot.clone());
        let open = move |_: &Slot, health: &Arc<Health>| opened.send(health.clone()).ok();
        thread::spawn(move || supervise(&own, &AtomicBool::default(), &stop, open));
        let old = streams.recv().unwrap();
        [ErrorKind::Xrun, ErrorKind::DeviceChanged].into_iter().for_each(|harmless| old.report(harmless));
        assert!(!old.is_outdated.load(Relaxed));

        serve(&slot, &old, &mut [0.0; 20_000], 2);
        old.report(ErrorKind::StreamInvalidated);
        // It goes on taking frames, so only its report can end it.
        let replaced = (0..3000).find_map(|_| {
            serve(&slot, &old, &mut [0.0; 2], 2);
            streams.recv_timeout(POLL).ok()
        });
        assert!(replaced.is_some() && old.is_dismissed.load(Relaxed));
    }

    #[test]
    fn the_callback_converts_formats_and_maps_channels_without_allocating() {
        assert!(matches!(served::<i16>(6)[..], [16383..=16384, 0, 0, 0, 0, 0]));
        assert!(matches!(served::<u8>(2)[..], [191..=192, 128]));
        assert!((served::<f32>(1)[0] - 0.25).abs() < 1e-5);
    }
}
