//! Image output, and the protection of existing files.

use std::fs;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Mutex;

use raykiln::{
    Destination, ImageFormat, Options, Output, Picture, Pixels, Prepared, RenderError, SaveError, Size,
    render_to_file,
};

use crate::support::*;

#[test]
fn the_extension_decides_the_format() {
    let folder = Folder::with(&[("a.nff", NFF_BALL)]);
    folder.run("render a.nff").said();
    let expected = read_picture(&folder.path("a.png"));
    let formats: [(&str, &[u8], f32); 5] = [
        ("ppm", b"P6", 0.0),
        ("TIFF", b"II*", 0.0),
        ("tga", b"\0\0", 0.0),
        ("exr", b"v/1", 0.5),
        ("jpg", b"\xff\xd8", 24.0),
    ];
    for (extension, magic, levels) in formats {
        let name = format!("b.{extension}");
        folder.run(&format!("render a.nff -o {name}")).said();
        assert!(fs::read(folder.path(&name)).unwrap().starts_with(magic), "{name}");
        assert_eq!(percent_off(&read_picture(&folder.path(&name)), &expected, levels), 0.0, "{name}");
    }
}

#[test]
fn a_bad_output_is_reported_before_the_scene_is_even_read() {
    let folder = Folder::with(&[]);
    fs::create_dir(folder.path("folder.png")).unwrap();
    folder
        .run("render absent.nff -o a.webp")
        .assert_refused(1, "a.webp: unsupported file format; an image's extension must be `png`, `ppm`");
    folder.run("render absent.nff -o folder.png").assert_refused(1, "folder.png: is a directory");
    folder.run("render absent.nff -o nowhere/a.png").assert_refused(1, "nowhere/a.png");
    folder.run("render absent.nff --stats nowhere/s.json").assert_refused(1, "nowhere/s.json");
    assert_eq!(folder.names(), ["folder.png"]);
}

#[test]
fn no_output_replaces_an_input_or_another_output() {
    let folder = Folder::with(&[("a.nff", NFF_BALL), ("scene.png", NFF_BALL)]);
    for arguments in ["a.nff --stats ./a.nff", "scene.png -o scene.png", "a.nff --stats a.png"] {
        folder.run(&format!("render {arguments}")).assert_refused(1, "already reads or writes");
    }
    assert_eq!(fs::read_to_string(folder.path("scene.png")).unwrap(), NFF_BALL);
}

#[test]
fn a_failed_write_leaves_the_existing_file_and_nothing_else() {
    let folder = Folder::with(&[("a.png", "older")]);
    let output = Output::check(&folder.path("a.png")).unwrap();
    assert!(
        output
            .stage(|writer| writer.write_all(b"half").and(Err(std::io::ErrorKind::StorageFull.into())))
            .is_err()
    );
    assert_eq!(
        (folder.names(), fs::read(folder.path("a.png")).unwrap()),
        (vec!["a.png".into()], b"older".into())
    );
}

#[cfg(unix)]
#[test]
fn links_and_permissions_survive() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::with(&[("a.nff", NFF_BALL), ("real.png", "older")]);
    let mode = |name| fs::metadata(folder.path(name)).unwrap().permissions().mode() & 0o777;
    fs::set_permissions(folder.path("real.png"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("real.png", folder.path("link.png")).unwrap();
    folder.run("render a.nff -o link.png").said();
    folder.run("render a.nff").said();
    assert!(folder.path("link.png").is_symlink());
    assert_eq!(fs::read(folder.path("real.png")).unwrap(), fs::read(folder.path("a.png")).unwrap());
    assert_eq!([mode("real.png"), mode("a.png")], [0o640, mode("a.nff")]);
}

#[cfg(unix)]
#[test]
fn ctrl_c_while_writing_leaves_the_existing_image_and_nothing_else() {
    use std::process::Command;
    for (name, job) in
        [("a.jpg", "--size=8000x8000"), ("a.gif", "--frames=1..5000"), ("a.apng", "--frames=1..5000")]
    {
        let folder = Folder::with(&[("scene.toml", "[[object]]\nsphere = {}"), (name, "older")]);
        let mut command = command(RAYKILN);
        command.current_dir(folder.path("")).args(["render", "scene.toml", job, "-o", name]);
        let mut child = command.spawn().unwrap();
        let is_writing = |name: &String| {
            name.starts_with('.') && fs::metadata(folder.path(name)).is_ok_and(|it| it.len() > 0)
        };
        while !folder.names().iter().any(is_writing) {
            assert_eq!(child.try_wait().unwrap(), None);
            std::thread::yield_now();
        }
        Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(130));
        assert_eq!(folder.names(), [name, "scene.toml"]);
        assert_eq!(fs::read(folder.path(name)).unwrap(), b"older");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn neither_a_piped_scene_nor_a_frame_is_replaced() {
    let folder = Folder::with(&[("a.toml", "[[object]]\nsphere = {}")]);
    let mut command = command(RAYKILN);
    command.current_dir(folder.path("")).args(["convert", "-", "-o", "a.toml"]);
    let output = command.stdin(fs::File::open(folder.path("a.toml")).unwrap()).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("already reads"));
    folder
        .run("render a.toml --size 4x4 --frames 1..2 -o #.png --stats 1.png")
        .assert_refused(1, "already reads or writes");
}

#[test]
fn rows_come_in_order_and_a_failed_write_stops_the_render() {
    let mut scene = load_text("a.nff", NFF_BALL).unwrap().scene;
    scene.settings.size = Size::new(1000, 777);
    let (prepared, mut rows) = (Prepared::new(&scene).unwrap(), Vec::new());
    let draw = |take: raykiln::TakeRows| {
        prepared.render_rows(&scene.camera, &scene.settings, &Options::default(), take)
    };
    draw(&mut |more| {
        rows.extend_from_slice(more);
        ControlFlow::Continue(())
    })
    .unwrap();
    assert_eq!(Pixels::Bytes(rows), raykiln::render(&scene).unwrap().pixels);

    for format in [ImageFormat::Png, ImageFormat::Ppm] {
        let (mut room, mut drawn) = ([0; 100], None);
        let written =
            format.encode_rows(scene.settings.size, false, Default::default(), &mut room[..], |take| {
                drawn = Some(draw(take))
            });
        assert_eq!(
            (written.unwrap_err().kind(), drawn),
            (std::io::ErrorKind::WriteZero, Some(Err(RenderError::Cancelled)))
        );
    }
}

#[test]
fn rendering_to_a_file_gives_the_same_bytes_as_saving_an_image() {
    let folder = Folder::with(&[]);
    let scene = load_text("a.nff", NFF_BALL).unwrap().scene;
    let prepared = Prepared::new(&scene).unwrap();
    for extension in ["png", "ppm", "tif", "jpg", "tga", "bmp", "exr"] {
        let output = Output::check(&folder.path(&format!("a.{extension}"))).unwrap();
        let format = ImageFormat::of(output.path()).unwrap();
        let options = Options { floats: format.holds_floats(), ..Options::default() };
        let expected = prepared.render(&scene.camera, &scene.settings, &options).unwrap();
        let saved = folder.path(&format!("b.{extension}"));
        raykiln::save(&expected.picture, &saved).unwrap();
        for buffered in [false, true] {
            let destination = Destination { buffered, ..Destination::new(&output, format) };
            let rendered =
                render_to_file(&prepared, &scene.camera, &scene.settings, &Options::default(), &destination)
                    .unwrap();
            assert!(!output.path().exists() && rendered.rays.total() == expected.rays.total());
            rendered.file.commit().unwrap();
            // EXR blocks are compressed in parallel, so their order may vary.
            if format == ImageFormat::Exr {
                assert_eq!(raykiln::load_picture(output.path()).unwrap(), expected.picture);
            } else {
                assert_eq!(fs::read(output.path()).unwrap(), fs::read(&saved).unwrap(), "{extension}");
            }
            fs::remove_file(output.path()).unwrap();
        }
    }
}

#[test]
fn rows_reach_the_file_during_the_render_and_canceling_keeps_the_existing_file() {
    let folder = Folder::with(&[("a.ppm", "existing")]);
    let mut scene = load_text("a.nff", NFF_BALL).unwrap().scene;
    scene.settings.size = Size::new(2000, 2000);
    let prepared = Prepared::new(&scene).unwrap();
    let output = Output::check(&folder.path("a.ppm")).unwrap();
    let temporary_files = Mutex::new(Vec::<PathBuf>::new());
    let destination = Destination {
        temporary_files: Some(&temporary_files),
        ..Destination::new(&output, ImageFormat::Ppm)
    };
    let cancel_once_written = |_| {
        let length = fs::read(&temporary_files.lock().unwrap()[0]).map_or(0, |bytes| bytes.len());
        if length > 100_000 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let options = Options { on_progress: Some(&cancel_once_written), ..Options::default() };
    let result = render_to_file(&prepared, &scene.camera, &scene.settings, &options, &destination);
    assert!(matches!(result, Err(SaveError::Render(RenderError::Cancelled))), "{result:?}");

    let inputs = [folder.path("a.ppm")];
    let destination = Destination { inputs: &inputs, ..destination };
    let result = render_to_file(&prepared, &scene.camera, &scene.settings, &Options::default(), &destination);
    assert!(matches!(result, Err(SaveError::OverwritesInput(_))), "{result:?}");
    assert_eq!(folder.names(), ["a.ppm"]);
    assert_eq!(fs::read(folder.path("a.ppm")).unwrap(), b"existing");
}

#[test]
fn a_tga_has_the_same_bytes_as_the_image_crate_writes() {
    for (has_alpha, color) in
        [(false, image::ExtendedColorType::Rgb8), (true, image::ExtendedColorType::Rgba8)]
    {
        let bytes: Vec<_> =
            (0..300 * 2 * u32::from(color.channel_count())).map(|index| index as u8).collect();
        let mut expected = Vec::new();
        image::codecs::tga::TgaEncoder::new(&mut expected)
            .disable_rle()
            .encode(&bytes, 300, 2, color)
            .unwrap();
        let mut actual = std::io::Cursor::new(Vec::new());
        let image = Picture::new(Size::new(300, 2), has_alpha, Pixels::Bytes(bytes));
        ImageFormat::Tga.encode(&image, &mut actual).unwrap();
        assert_eq!(actual.into_inner(), expected);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn every_format_can_be_saved_to_a_pipe() {
    let folder = Folder::with(&[]);
    let image = raykiln::render(&load_text("a.nff", NFF_BALL).unwrap().scene).unwrap();
    for extension in ["png", "ppm", "tif", "jpg", "tga", "bmp"] {
        let [file, pipe] = ["file", "pipe"].map(|stem| folder.path(&format!("{stem}.{extension}")));
        assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        let reader = std::thread::spawn({
            let pipe = pipe.clone();
            move || fs::read(pipe).unwrap()
        });
        raykiln::save(&image, &pipe).unwrap();
        raykiln::save(&image, &file).unwrap();
        assert_eq!(reader.join().unwrap(), fs::read(file).unwrap(), "{extension}");
    }
}

#[test]
fn a_truncated_jpeg_is_an_error() {
    let folder = Folder::with(&[("a.nff", NFF_BALL)]);
    folder.run("render a.nff -o a.jpg").said();
    let whole = fs::read(folder.path("a.jpg")).unwrap();
    fs::write(folder.path("b.jpg"), &whole[..whole.len() - 20]).unwrap();
    folder.run("compare a.jpg b.jpg").assert_refused(2, "truncated");
}

#[test]
fn a_transparent_tiff_says_that_its_alpha_is_straight() {
    let folder = Folder::with(&[("a.nff", NFF_BALL)]);
    folder.run("render a.nff --transparent -o a.tif").said();
    // TIFF 6.0: the tag 338, holding one short, which is 2.
    let extra_samples = [0x52, 1, 3, 0, 1, 0, 0, 0, 2, 0];
    assert!(fs::read(folder.path("a.tif")).unwrap().windows(10).any(|it| it == extra_samples));
}

#[test]
fn an_animation_reports_a_write_error() {
    let picture = raykiln::render(&load_text("a.nff", NFF_BALL).unwrap().scene).unwrap();
    for format in [raykiln::MovieFormat::Apng, raykiln::MovieFormat::Gif] {
        let pictures = std::iter::repeat_n(picture.clone(), 3).map(Ok);
        assert!(format.encode(pictures, 25.0, std::io::Cursor::new([0; 300])).is_err());
    }
}

#[cfg(target_os = "linux")]
#[test]
fn printing_to_a_full_disk_is_an_error() {
    let folder = Folder::with(&[("a.nff", NFF_BALL)]);
    let mut command = command(RAYKILN);
    let output = command
        .arg("check")
        .arg(folder.path("a.nff"))
        .stdout(fs::File::create("/dev/full").unwrap())
        .output()
        .unwrap();
    assert!(output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains("No space"));
}

#[test]
fn concurrent_writes_to_one_path_leave_one_complete_image() {
    let folder = Folder::with(&[("a.nff", NFF_BALL)]);
    std::thread::scope(|scope| {
        for side in 300..306 {
            let folder = &folder;
            scope.spawn(move || folder.run(&format!("render a.nff --size {side}x{side}")).said());
        }
    });
    let pixels = read_picture(&folder.path("a.png")).len();
    assert!((300..306).any(|side| side * side == pixels));
    assert_eq!(folder.names(), ["a.nff", "a.png"]);
}
