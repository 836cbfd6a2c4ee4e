//! What the mouse and the keys mean.

use raykiln::glam::DVec2;
use winit::event::{ElementState, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{Key, NamedKey};

pub const KEYS: &str = "\
drag         orbit
right-drag   pan; also shift-drag
wheel        zoom
click        explain the pixel, in the terminal
R            reset the camera
E            switch the engine
S            switch shadows
P            save the picture
C            print the camera
H            show or hide this list
Q            quit";

/// A press that moves less than this many pixels is a click.
const CLICK: f64 = 4.0;

/// The pixels that a touchpad scrolls for one notch of a wheel.
const NOTCH: f64 = 40.0;

pub enum Action {
    /// By these pixels.
    Orbit(DVec2),
    Pan(DVec2),
    /// In by these notches.
    Zoom(f64),
    Explain(DVec2),
    Reset,
    SwitchEngine,
    SwitchShadows,
    Save,
    PrintCamera,
    SwitchKeys,
    Quit,
}

#[derive(Default)]
pub struct Controls {
    pointer: DVec2,
    is_shifted: bool,
    press: Option<Press>,
}

struct Press {
    button: MouseButton,
    /// Where the pointer was when it last had an effect.
    at: DVec2,
    is_drag: bool,
}

impl Controls {
    pub fn action(&mut self, event: &WindowEvent) -> Option<Action> {
        match *event {
            WindowEvent::ModifiersChanged(modifiers) => self.is_shifted = modifiers.state().shift_key(),
            WindowEvent::CursorMoved { position, .. } => {
                self.pointer = DVec2::new(position.x, position.y);
                let press = self
                    .press
                    .as_mut()
                    .filter(|press| press.is_drag || press.at.distance(self.pointer) >= CLICK)?;
                let step = self.pointer - std::mem::replace(&mut press.at, self.pointer);
                press.is_drag = true;
                return Some(if press.button == MouseButton::Left && !self.is_shifted {
                    Action::Orbit(step)
                } else {
                    Action::Pan(step)
                });
            }
            WindowEvent::MouseInput { state: ElementState::Pressed, button, .. } => {
                self.press = Some(Press { button, at: self.pointer, is_drag: false });
            }
            WindowEvent::MouseInput { .. } => {
                return self
                    .press
                    .take()
                    .filter(|it| !it.is_drag && it.button == MouseButton::Left)
                    .map(|it| Action::Explain(it.at));
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, notches), .. } => {
                return Some(Action::Zoom(notches.into()));
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(step), .. } => {
                return Some(Action::Zoom(step.y / NOTCH));
            }
            WindowEvent::PinchGesture { delta, .. } if delta.is_finite() => {
                return Some(Action::Zoom(delta * 8.0));
            }
            WindowEvent::KeyboardInput {
                event: KeyEvent { ref logical_key, state: ElementState::Pressed, repeat: false, .. },
                is_synthetic: false,
                ..
            } => {
                return key_action(logical_key);
            }
            _ => {}
        }
        None
    }
}

fn key_action(key: &Key) -> Option<Action> {
    Some(match (key, key.to_text().unwrap_or_default().to_lowercase().as_str()) {
        (_, "r") | (Key::Named(NamedKey::Home), _) => Action::Reset,
        (_, "e") => Action::SwitchEngine,
        (_, "s") => Action::SwitchShadows,
        (_, "p") => Action::Save,
        (_, "c") => Action::PrintCamera,
        (_, "h" | "?") | (Key::Named(NamedKey::F1), _) => Action::SwitchKeys,
        (_, "q") | (Key::Named(NamedKey::Escape), _) => Action::Quit,
        _ => return None,
    })
}
