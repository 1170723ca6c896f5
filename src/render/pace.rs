//! Turns the display's time into whole steps of the simulation's.

use crate::scene::Scene;

/// A longer gap between frames, in seconds, was a pause and is not made up for.
const LONGEST_FRAME: f64 = 0.1;
/// The seconds for which one frame's steps may hold the device, and the calling thread.
const DEVICE_BUDGET: f64 = 0.045;
const THREAD_BUDGET: f64 = 0.006;

/// A clock for playing a scene. Steps keep their length at any frame rate, and a slow device plays in slow motion.
#[derive(Clone, Debug)]
pub struct Pace {
    steps_per_second: f64,
    /// How far the shown moment lies from the previous step to the current one.
    blend: f64,
    /// The most steps that one frame can afford.
    affordable: f64,
}

/// Simulated time for each second of play.
pub(super) fn playback_speed(scene: &Scene) -> f64 {
    let is_everyday = scene.nbody.is_none() && (1e-3..=0.1).contains(&scene.dt);
    scene.view.speed.unwrap_or(if is_everyday { 1.0 } else { 60.0 * scene.dt })
}

impl Pace {
    /// The pace that the scene's `view` asks for.
    pub fn new(scene: &Scene) -> Self {
        Self { steps_per_second: playback_speed(scene) / scene.dt, blend: 1.0, affordable: 2.0 }
    }

    /// The number of steps to take for a frame `seconds` after the last.
    pub fn advance(&mut self, seconds: f64) -> u32 {
        let due = self.blend + self.steps_per_second * seconds.clamp(0.0, LONGEST_FRAME);
        let steps = (due.ceil() - 1.0).clamp(0.0, self.affordable.floor());
        // Time that cannot be afforded is dropped, never owed.
        self.blend = (due - steps).min(1.0);
        steps as u32
    }

    /// The `blend` at which to draw after those steps.
    pub fn blend(&self) -> f64 {
        self.blend
    }

    /// Shows the current step itself, as after stepping by hand.
    pub fn catch_up(&mut self) {
        self.blend = 1.0;
    }

    /// Learns from a frame of `steps` steps, which took this many seconds to queue and to finish.
    pub fn observe(&mut self, steps: u32, to_queue: f64, to_finish: f64) {
        let (steps, load) = (f64::from(steps), (to_queue / THREAD_BUDGET).max(to_finish / DEVICE_BUDGET));
        if load > 1.0 && steps > 0.0 {
            self.affordable = (steps / load).max(1.0);
        } else if steps >= self.affordable.floor() {
            self.affordable = steps * load.recip().min(2.0) + 1.0;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The steps taken and the longest frame in ten seconds, when a step costs `cost` seconds.
    fn play(frame_rate: f64, speed: f64, cost: f64) -> (u32, f64) {
        let mut scene = Scene::default();
        scene.view.speed = Some(speed);
        let mut pace = Pace::new(&scene);
        let (mut clock, mut frame, mut total, mut longest) = (0.0, 1.0 / frame_rate, 0, 0f64);
        while clock < 10.0 {
            let steps = pace.advance(frame);
            assert!(pace.blend() > 0.0 && pace.blend() <= 1.0);
            pace.observe(steps, 0.0, f64::from(steps) * cost);
            (clock, total) = (clock + frame, total + steps);
            frame = (f64::from(steps) * cost).max(1.0 / frame_rate);
            longest = longest.max(frame);
        }
        (total, longest)
    }

    #[test]
    fn the_display_rate_does_not_change_the_speed() {
        for frame_rate in [24.0, 30.0, 60.0, 75.0, 144.0, 240.0] {
            for (speed, expected) in [(0.1, 60.0), (1.0, 600.0), (20.0, 12_000.0)] {
                let steps = f64::from(play(frame_rate, speed, 1e-5).0);
                assert!((steps / expected - 1.0).abs() < 0.03, "{steps} steps at {frame_rate} Hz and speed {speed}");
            }
        }
    }

    #[test]
    fn a_slow_device_slows_the_scene_and_not_the_frames() {
        for cost in [0.001, 0.01, 0.03, 0.2] {
            let (steps, longest) = play(60.0, 100.0, cost);
            assert!(longest <= DEVICE_BUDGET + 2.0 * cost, "a frame of {longest} s with steps of {cost} s");
            assert!(f64::from(steps) * cost > 9.0, "the device idled");
        }
    }
}
