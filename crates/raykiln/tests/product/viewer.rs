//! The viewer, driven by simulated user input.

use std::fs;
use std::io::Write;

use image::RgbImage;
use x11rb::protocol::xproto::{ConfigureWindowAux, ConnectionExt};

use crate::desktop::{Desktop, wait_for};
use crate::support::*;

const SCENE: &str =
    "include = 'thing.toml'\nrender.size = [480, 240]\ncamera = { from = [2, 2, 6], at = [0, 0, 0] }\n";
const THING: &str = "object = [{ box = { size = 2 }, color = 'teal' }, { plane = { point = [0, -1, 0] } }]";

fn open(folder: &Folder, arguments: &str, density: &str) -> Option<Desktop> {
    let desktop = Desktop::open(&folder.path(""), &Vec::from_iter(arguments.split(' ')), density);
    if desktop.is_none() {
        // Write directly to bypass the test harness, which hides the output of a passing test.
        _ = writeln!(std::io::stderr(), "skipped: the test of `{arguments}` needs Xvfb");
    }
    desktop
}

/// Returns the image that a command writes with `-o`.
fn rendered(folder: &Folder, command: &str) -> RgbImage {
    folder.run(&format!("{command} -o expected.png")).said();
    image::open(folder.path("expected.png")).unwrap().into_rgb8()
}

#[track_caller]
fn shows(desktop: &Desktop, what: &str, expected: &RgbImage) {
    wait_for(what, || (desktop.screenshot() == *expected).then_some(()));
}

#[track_caller]
fn changes_from(desktop: &Desktop, before: &RgbImage) -> RgbImage {
    wait_for("a change", || Some(desktop.screenshot()).filter(|now| now != before))
}

#[track_caller]
fn wait_for_output(folder: &Folder, words: &str) -> String {
    wait_for(words, || {
        fs::read_to_string(folder.path("said.txt"))
            .ok()
            .filter(|said| said.contains(words) && said.ends_with('\n'))
    })
}

#[test]
fn the_viewer_responds_to_the_mouse_and_the_keyboard() {
    let folder = Folder::with(&[("a.toml", SCENE), ("thing.toml", THING), ("a.png", "older")]);
    let Some(mut desktop) = open(&folder, "view a.toml", "1") else { return };
    let home = rendered(&folder, "render a.toml");
    shows(&desktop, "the picture of `render`", &home);
    for button in [1, 3, 4] {
        desktop.point([60, 60]);
        desktop.hold(button, || desktop.point([90, 70]));
        changes_from(&desktop, &home);
        desktop.press('r');
        shows(&desktop, "the first view again", &home);
    }
    desktop.press('h');
    changes_from(&desktop, &home);
    desktop.press('h');
    desktop.point([80, 60]);
    desktop.hold(1, || {});
    assert!(wait_for_output(&folder, "the pixel's linear RGB").contains("pixel 80,60"));

    desktop.press('e');
    desktop.press('s');
    desktop.press('p');
    wait_for_output(&folder, "saved a-2.png");
    desktop.settle("raster, no shadows");
    assert_eq!(
        image::open(folder.path("a-2.png")).unwrap().into_rgb8(),
        rendered(&folder, "render a.toml --engine raster --shadows off")
    );
    assert_eq!(fs::read(folder.path("a.png")).unwrap(), b"older");

    desktop.x.configure_window(desktop.window, &ConfigureWindowAux::new().width(200).height(90)).unwrap();
    shows(
        &desktop,
        "a wider view",
        &rendered(&folder, "render a.toml --engine raster --shadows off --size 200x90"),
    );
    desktop.press('q');
    assert!(desktop.program.0.wait().unwrap().success());
}

#[test]
fn the_viewer_reloads_saved_files() {
    let folder = Folder::with(&[("a.toml", SCENE), ("thing.toml", THING)]);
    let Some(desktop) = open(&folder, "view a.toml", "1") else { return };
    desktop.settle("a.toml");
    desktop.point([60, 60]);
    desktop.hold(1, || desktop.point([100, 50]));
    desktop.press('c');
    let camera = wait_for_output(&folder, "[camera]");

    // An included file is saved by renaming, and the user's camera stays.
    fs::write(folder.path("new"), THING.replace("teal", "red")).unwrap();
    fs::rename(folder.path("new"), folder.path("thing.toml")).unwrap();
    fs::write(folder.path("moved.toml"), format!("include = 'a.toml'\n{camera}")).unwrap();
    let expected = rendered(&folder, "render moved.toml");
    let is_near =
        |shot: &RgbImage| shot.iter().zip(expected.iter()).filter(|(a, b)| a.abs_diff(**b) > 4).count() < 30;
    wait_for("the new colour from the printed camera", || Some(desktop.screenshot()).filter(is_near));
    desktop.settle("");

    // The error appears at the top of the window, and the image below it is unchanged.
    let good = desktop.screenshot();
    fs::write(folder.path("a.toml"), "include = 'gone.toml'").unwrap();
    let broken = changes_from(&desktop, &good);
    assert!(good.rows().zip(broken.rows()).skip(160).all(|(a, b)| a.eq(b)));

    // Creating the missing file fixes the error, and that file's camera replaces the user's.
    fs::write(folder.path("gone.toml"), SCENE.replace("[2, 2, 6]", "[0, 5, 5]")).unwrap();
    shows(&desktop, "the file's new camera", &rendered(&folder, "render a.toml"));
}

#[test]
fn a_hidpi_screen_is_rendered_at_full_resolution() {
    let folder = Folder::with(&[("a.toml", SCENE), ("thing.toml", THING)]);
    let Some(desktop) = open(&folder, "view a.toml", "2") else { return };
    shows(&desktop, "twice the pixels", &rendered(&folder, "render a.toml --size 960x480"));
}

#[test]
fn phong_opens_its_window() {
    let (folder, command) = (
        Folder::with(&[("a", &fs::read_to_string(cases().join("keller/overlap")).unwrap())]),
        "phong -sx 300 -sy 280 a",
    );
    let Some(desktop) = open(&folder, command, "1") else { return };
    shows(&desktop, "Keller's picture", &rendered(&folder, command));
}

#[test]
fn without_a_display_the_error_suggests_the_output_option() {
    for (command, advice) in [("view", "raykiln render -o"), ("phong", "raykiln phong -o")] {
        let mut program = program();
        program.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        let outcome = Outcome::of(program.arg(command).arg(cases().join("keller/overlap")));
        outcome.assert_refused(1, "no display");
        outcome.assert_refused(1, advice);
    }
}

#[test]
fn the_viewer_refines_a_path_traced_image_to_that_of_render() {
    let folder = Folder::with(&[("a.toml", SCENE), ("thing.toml", THING)]);
    let options = "a.toml --integrator path --samples 16 --denoise --exposure -1";
    let Some(desktop) = open(&folder, &format!("view {options}"), "1") else { return };
    shows(&desktop, "the picture of `render`", &rendered(&folder, &format!("render {options}")));
}
