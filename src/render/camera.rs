//! A camera that orbits a target, with y up.

use std::f64::consts::FRAC_PI_2;

use glam::{DMat4, DVec2, DVec3, DVec4, UVec2};

/// The tangent of half the angle that the picture's shorter side spans.
const HALF_VIEW: f64 = 0.36;

/// A viewpoint, in the user's units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The point in the middle of the picture.
    pub target: DVec3,
    /// From the eye to the target.
    pub distance: f64,
    /// Radians about y, from z towards x.
    pub azimuth: f64,
    /// Radians above the xz-plane.
    pub elevation: f64,
}

/// A line of sight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// The eye.
    pub origin: DVec3,
    /// Of length 1.
    pub direction: DVec3,
}

impl Camera {
    /// The distance from which a sphere fills the picture's shorter side.
    pub(super) fn distance_to_show(radius: f64) -> f64 {
        radius * HALF_VIEW.recip().hypot(1.0)
    }

    /// Turns the scene as a drag would. Drags are in lengths of the picture's shorter side, with y down.
    pub fn orbit(&mut self, drag: DVec2) {
        self.azimuth -= 3.0 * drag.x;
        self.elevation = (self.elevation + 3.0 * drag.y).clamp(-FRAC_PI_2, FRAC_PI_2);
    }

    /// Slides the scene so that the target follows a drag.
    pub fn pan(&mut self, drag: DVec2) {
        let [right, up, _] = self.axes();
        self.target += (up * drag.y - right * drag.x) * 2.0 * HALF_VIEW * self.distance;
    }

    /// Makes the scene look `factor` times as large.
    pub fn zoom(&mut self, factor: f64) {
        self.distance = Some(self.distance / factor).filter(|it| it.is_normal() && *it > 0.0).unwrap_or(self.distance);
    }

    /// Where the camera is.
    pub fn eye(&self) -> DVec3 {
        self.target - self.axes()[2] * self.distance
    }

    /// Right, up and forward.
    pub(super) fn axes(&self) -> [DVec3; 3] {
        let ((sin_azimuth, cos_azimuth), (rise, run)) = (self.azimuth.sin_cos(), self.elevation.sin_cos());
        let forward = -DVec3::new(sin_azimuth * run, rise, cos_azimuth * run);
        let right = DVec3::new(cos_azimuth, 0.0, -sin_azimuth);
        [right, right.cross(forward), forward]
    }

    /// Pixels for each unit of length, at the target.
    pub(super) fn magnification(&self, size: UVec2) -> f64 {
        f64::from(size.min_element()) / (2.0 * HALF_VIEW * self.distance)
    }

    /// To clip space. Depth is reversed, from 1 near the eye to 0 at infinity, and w is 1 at the target.
    pub(super) fn to_clip(self, size: UVec2) -> DMat4 {
        const NEAR: f64 = crate::shaders::render::Splat::NEAREST as f64;
        let [right, up, forward] = self.axes().map(|axis| axis.extend(-axis.dot(self.eye())));
        let scale = 2.0 * self.magnification(size) / size.as_dvec2();
        DMat4::from_cols(right * scale.x, up * scale.y, DVec4::W * NEAR, forward / self.distance).transpose()
    }

    /// As [`Self::to_clip`], but x and y come out in pixels from the top left.
    pub(crate) fn to_pixels(self, size: UVec2) -> DMat4 {
        let half = size.as_dvec2() / 2.0;
        let viewport = DMat4::from_translation(half.extend(0.0)) * DMat4::from_scale(DVec3::new(half.x, -half.y, 1.0));
        viewport * self.to_clip(size)
    }

    pub(super) fn ray(&self, pixel: DVec2, size: UVec2) -> Ray {
        let [right, up, _] = self.axes();
        let offset = (pixel - size.as_dvec2() / 2.0) / self.magnification(size);
        let through = self.target + right * offset.x - up * offset.y;
        Ray { origin: self.eye(), direction: (through - self.eye()).normalize() }
    }
}
