//! Keyframes, turntables, POV-Ray's clock, and animation output files.

use std::fs::{self, File};
use std::io::BufReader;

use image::AnimationDecoder;
use image::codecs::{gif::GifDecoder, png::PngDecoder};
use raykiln::glam::dvec3;
use raykiln::*;

use crate::support::*;

const SMALL: &str = "render = { size = [65, 49], samples = 1 }\n";
const VIEW: &str = "camera = { from = [0, 2, 9], at = [0, 0, 0] }\n";
const ROLL: &str = "render = { size = [40, 30], samples = 1 }
    camera = { from = [0, 0, 9], at = [0, 0, 0] }
    object = [{ sphere = {}, color = 'red', translate = [-2, 0, 0], keys = [{ frame = 5, translate = [2, 0, 0] }] }]";

fn animated(text: &str) -> AnimatedScene {
    AnimatedScene::new(load_text("a.toml", text).unwrap(), |_| unreachable!()).unwrap()
}

fn at_frame(animated: &AnimatedScene, number: u32) -> SceneFrame {
    animated.frame(Frame { number, ..Frame::first_of([1, 1]) }).unwrap()
}

#[track_caller]
fn assert_shows(state: &SceneFrame, still: &str) {
    let ours = colors(&state.render(&Options::default()).unwrap().picture);
    let off = percent_off(&ours, &colors(&render(&native(still)).unwrap()), 2.0);
    assert!(off < 0.3, "{off}% of the pixels differ");
}

#[test]
fn values_are_interpolated_between_their_keyframes() {
    let animated = animated("[camera]\nfrom = [0, 0, 10]\nat = [0, 0, 0]
        keys = [{ frame = 11, from = [0, 0, 20] }, { frame = 13, fov = 52 }, { frame = 15, from = [0, 0, 40], ease = true }]
        [[light]]\nposition = [0, 0, 0]\ncolor = 'red'
        keys = [{ frame = 3, color = 'blue', intensity = 2 }, { frame = 5, position = [4, 0, 0] }]");
    let eye = |frame| at_frame(&animated, frame).camera.position.z;
    assert_eq!([0, 1, 6, 11, 13, 15, 99].map(eye), [10.0, 10.0, 15.0, 20.0, 32.5, 40.0, 40.0]);
    let SceneFrame { camera, lights, .. } = at_frame(&animated, 2);
    assert!((camera.up.length() - 11.0 * 20.5_f64.to_radians().tan()).abs() < 1e-9);
    assert_eq!(lights, [Light::point(dvec3(1.0, 0.0, 0.0), Color::new(0.5, 0.0, 0.5) * 1.5)]);
}

#[test]
fn a_frame_matches_the_equivalent_static_scene() {
    let beads: Vec<_> = (0..1500)
        .map(|at| format!("[{}, {}, 0, 0.06]", f64::from(at % 50) / 12.0 - 2.0, f64::from(at / 50) / 12.0))
        .collect();
    let scene = |[wall, arm, cutter, clip]: [&str; 4]| {
        format!("{SMALL}{VIEW}material.tiles = {{ checker = {{ size = 0.7 }} }}
            object = [
              {{ spheres = [{0}], material = 'tiles', {wall} }},
              {{ group = [{{ plane = {{ point = [0, -2, 0] }} }}, {{ spheres = [{0}], translate = [0, 0, -2] }}] }},
              {{ group = [{{ sphere = {{ radius = 0.3 }} }}, {{ cylinder = {{ radius = 0.2 }}, {arm} }}], translate = [3, 0, 0], material = 'tiles' }},
              {{ difference = [{{ box = {{}} }}, {{ sphere = {{ radius = 0.5 }}, {cutter} }}], clip = [{{ box = {{}}, {clip} }}], translate = [-3, 0, 2] }},
            ]", beads.join(","))
    };
    let moving = animated(&scene([
        "keys = [{ frame = 1, rotate = [0, 0, 0] }, { frame = 5, rotate = [0, 780, 0] }]",
        "keys = [{ frame = 5, scale = [1, 3, 1] }]",
        "translate = [0, 0, 0], keys = [{ frame = 5, translate = [0, 1, 1] }]",
        "translate = [-2, 0, 0], keys = [{ frame = 5, translate = [0.4, 0, 0] }]",
    ]));
    let still = scene([
        "rotate = [0, 390, 0]",
        "scale = [1, 2, 1]",
        "translate = [0, 0.5, 0.5]",
        "translate = [-0.8, 0, 0]",
    ]);
    assert_shows(&at_frame(&moving, 3), &still);
}

#[test]
fn an_object_may_grow_from_nothing() {
    let animated = animated(&format!(
        "{SMALL}{VIEW}object = [{{ sphere = {{}}, scale = 0, keys = [{{ frame = 3, scale = 2 }}] }}]"
    ));
    assert_eq!(at_frame(&animated, 1).render(&Options::default()).unwrap().rays.eye_hit, 0);
    assert_shows(&at_frame(&animated, 2), &format!("{SMALL}{VIEW}object = [{{ sphere = {{}} }}]"));
}

#[test]
fn a_turntable_turns_the_scene_under_its_lights() {
    let scene = |degrees| {
        format!("{SMALL}{VIEW}light = [{{ position = [5, 5, 5] }}]
            object = [{{ group = [{{ box = {{ size = [4, 1, 1] }} }}, {{ sphere = {{ center = [1, 1, 0] }} }}], rotate = [0, {degrees}, 0] }}]")
    };
    let animated = animated(&scene(0));
    assert_shows(&animated.turned(animated.still().clone(), 0.125), &scene(45));
}

#[test]
fn keyframe_errors_are_reported() {
    for (text, words) in [
        ("object = [{ sphere = {}, keys = [{ scale = 2 }] }]", "needs a `frame`"),
        (
            "light = [{ position = [0, 0, 0], keys = [{ frame = 5 }, { frame = 5 }] }]",
            "must be in increasing order",
        ),
        ("object = [{ sphere = {}, keys = [{ frame = 2000000 }] }]", "exceeds the limit"),
        ("define.a = { sphere = {}, keys = [{ frame = 2 }] }", "cannot animate an object that `use`"),
        ("camera = { keys = [{ frame = 2, fov = 20 }] }", "needs both `from` and `at`"),
    ] {
        let fault = load_text("a.toml", text).unwrap_err();
        assert!(fault.position().is_some() && fault.message().contains(words), "{fault}");
    }
}

#[test]
fn numbered_images_an_apng_and_a_gif_hold_the_same_frames() {
    let folder = Folder::with(&[("a.toml", ROLL)]);
    for options in [
        "-o f##.png",
        "-o a.apng --fps 10",
        "-o a.gif",
        "--frames 1..5 -o b.png",
        "--frames 4 -o c.png",
        "--frames 2..2",
    ] {
        folder.run(&format!("render a.toml {options}")).said();
    }
    let open = |name| BufReader::new(File::open(folder.path(name)).unwrap());
    let apng =
        |name| PngDecoder::new(open(name)).unwrap().apng().unwrap().into_frames().collect_frames().unwrap();
    let gif = GifDecoder::new(open("a.gif")).unwrap().into_frames().collect_frames().unwrap();
    for (frames, delay, levels) in [(apng("a.apng"), 100, 0.0), (apng("b.png"), 40, 0.0), (gif, 40, 12.0)] {
        assert_eq!(frames.len(), 5);
        for (number, frame) in (1..).zip(frames) {
            assert_eq!(std::time::Duration::from(frame.delay()).as_millis(), delay);
            let seen: Vec<Color> = image::DynamicImage::from(frame.into_buffer())
                .to_rgb32f()
                .pixels()
                .map(|it| it.0.into())
                .collect();
            assert!(
                percent_off(&seen, &read_picture(&folder.path(&format!("f0{number}.png"))), levels)
                    <= levels / 4.0
            );
        }
    }
    let [second, fourth] = ["f02.png", "f04.png"].map(|name| read_picture(&folder.path(name)));
    assert_ne!(second, fourth);
    assert_eq!([second, fourth], ["a-0002.png", "c.png"].map(|name| read_picture(&folder.path(name))));
    folder
        .run("render a.toml --frames 1..5 -o a.jpg")
        .assert_refused(1, "unsupported file format for an animation; use .mp4");
    folder
        .run("render a.toml --frames 1..5 -o a%03d.png")
        .assert_refused(1, "unsupported file format for an animation; use .mp4");
    folder.run("render a.toml --frames 5..1").assert_refused(2, "an ascending range");
}

#[test]
fn shards_divide_the_frames_and_resume_renders_only_the_missing_ones() {
    let folder = Folder::with(&[("a.toml", ROLL)]);
    folder.run("render a.toml --shard 2/2 -o #.png").said();
    assert_eq!(folder.names(), ["2.png", "4.png", "a.toml"]);
    fs::copy(folder.path("4.png"), folder.path("1.png")).unwrap();
    fs::write(folder.path("3.png"), &fs::read(folder.path("4.png")).unwrap()[..99]).unwrap();
    assert!(folder.run("render a.toml --resume -o #.png").said().contains("2 frames (3 already rendered)"));
    assert_eq!(read_picture(&folder.path("1.png")), read_picture(&folder.path("4.png")));
    assert_ne!(read_picture(&folder.path("3.png")), read_picture(&folder.path("4.png")));
    folder.run("render a.toml --resume -o a.gif").assert_refused(1, "a separate image for each frame");
}

#[test]
fn a_failed_animation_keeps_the_existing_file() {
    let through = "camera = { from = [0, 0, 1], at = [0, 0, 0], keys = [{ frame = 3, from = [0, 0, -1] }] }";
    let folder = Folder::with(&[("a.toml", &format!("{SMALL}{through}")), ("a.gif", "older")]);
    folder.run("render a.toml -o a.gif").assert_refused(1, "in frame 2, the camera has no view direction");
    assert_eq!((folder.names().len(), fs::read(folder.path("a.gif")).unwrap()), (2, b"older".to_vec()));
}

#[test]
fn frame_names_and_clocks_match_povray() {
    let scene = r#"#debug concat(str(clock,0,2), " ", str(clock_delta,0,2), " ", str(frame_number,0,0), " ", str(final_frame,0,0), "\n")
        sphere { <clock - 2, 0, 5>, 1 pigment { rgb 1 } }"#;
    let folder = Folder::with(&[("a.pov", scene)]);
    let said = folder.run("povray a.pov +W16 +H12 +KFI3 +KFF12 +KI2 +KF4 +KC +SF5 +EF8 +STP3").stderr;
    assert_eq!(said, "2.40 0.20 5 13\n3.00 0.20 8 13\n");
    folder.run("povray a.pov +W16 +H12 +K3 +Ostill").said();
    assert_eq!(folder.names(), ["a.pov", "a05.png", "a08.png", "still.png"]);
    assert_eq!(read_picture(&folder.path("a08.png")), read_picture(&folder.path("still.png")));
    assert!(
        folder
            .run("render a.pov --size 16x12 --frames 1..3")
            .stderr
            .ends_with("0.50 0.50 2 3\n1.00 0.50 3 3\n")
    );
}

#[test]
fn povray_subsets_may_be_fractions_and_a_cyclic_animation_counts_one_more_frame() {
    let folder = Folder::with(&[("a.pov", "sphere { 3 * z, 1 }")]);
    folder.run("povray a.pov +W4 +H4 +KFF20 +SF0.5 +EF0.55").said();
    folder.run("povray a.pov +W4 +H4 +KFF9 +KC +SF9 +Ob").said();
    assert_eq!(folder.names(), ["a.pov", "a10.png", "a11.png", "b09.png"]);
}

#[test]
fn no_frame_replaces_an_image_that_a_later_one_reads() {
    let scene = r#"#warning "once" sphere { 3 * z, 1 #if (frame_number = 3) pigment { image_map { png "a2.png" } } #end }"#;
    let folder = Folder::with(&[("a.pov", scene), ("ball.nff", NFF_BALL)]);
    folder.run("render ball.nff -o a2.png").said();
    let texture = fs::read(folder.path("a2.png")).unwrap();
    folder.run("povray a.pov +W4 +H4 +KFF3").assert_refused(1, "a2.png: this command already reads");
    assert_eq!((fs::read(folder.path("a2.png")).unwrap(), folder.names().len()), (texture, 3));
    assert_eq!(folder.run("povray a.pov +W4 +H4 +KFF3 +Ob").stderr.matches("warning: ").count(), 1);
}

#[test]
fn an_apng_of_a_keller_window_matches_the_still_image() {
    let (folder, scene) = (Folder::with(&[]), repository().join("examples/bumps.phong"));
    for name in ["a.png", "b.apng"] {
        Outcome::of(
            program().args(["phong", "-sx", "200", "-sy", "100", "-o"]).arg(folder.path(name)).arg(&scene),
        )
        .said();
    }
    assert_eq!(load_picture(folder.path("a.png")).unwrap(), load_picture(folder.path("b.apng")).unwrap());
}

#[test]
fn animation_options_are_rejected_for_a_still_image() {
    Folder::with(&[("a.nff", NFF_BALL)]).run("render a.nff --fps 10").assert_refused(1, "give `--frames`");
}

#[test]
fn resume_redoes_the_frames_of_a_scene_or_options_that_have_changed() {
    let folder = Folder::with(&[("a.toml", ROLL)]);
    let resume = |options: &str| folder.run(&format!("render a.toml --resume -o #.png{options}")).said();
    resume("");
    fs::write(folder.path("a.toml"), ROLL).unwrap();
    assert!(resume("").contains("0 frames (5 already rendered)"));
    fs::write(folder.path("a.toml"), format!("{ROLL}\n[world]\nsky = 1")).unwrap();
    assert!(resume("").contains(": 5 frames,"));
    assert!(resume(" --samples 3").contains(": 5 frames,"));
}

#[test]
fn a_lone_number_counts_the_frames_of_a_turntable() {
    let folder = Folder::with(&[("a.nff", NFF_BALL)]);
    assert!(folder.run("render a.nff --turntable --frames 3 -o #.png").said().contains("3 frames"));
}
