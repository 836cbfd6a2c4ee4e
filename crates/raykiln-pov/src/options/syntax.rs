//! Switches, `Key=Value` pairs and the files that hold them. Each becomes a key and a value.

use std::path::{Path, PathBuf};

use raykiln_formats::Diagnostic;
use raykiln_formats::reading::Bytes;

use super::Job;
use super::keys::Request;

/// Files within files.
const MOST_FILES: usize = 100;

/// Each switch, the key that its sign sets, and the key that the rest of it sets.
const SWITCHES: &[(&str, &str, &str)] = &[
    ("A", "Antialias", "Antialias_Threshold"),
    ("AM", "", "Sampling_Method"),
    ("EC", "", "End_Column"),
    ("EF", "", "Subset_End_Frame"),
    ("ER", "", "End_Row"),
    ("F", "Output_to_File", "Output_File_Type"),
    ("GI", "", "Create_Ini"),
    ("H", "", "Height"),
    ("HI", "", "Include_Header"),
    ("I", "", "Input_File_Name"),
    ("K", "", "Clock"),
    ("KC", "Cyclic_Animation", ""),
    ("KF", "", "Final_Clock"),
    ("KFF", "", "Final_Frame"),
    ("KFI", "", "Initial_Frame"),
    ("KI", "", "Initial_Clock"),
    ("L", "", "Library_Path"),
    ("MV", "", "Version"),
    ("O", "", "Output_File_Name"),
    ("Q", "", "Quality"),
    ("R", "", "Antialias_Depth"),
    ("SC", "", "Start_Column"),
    ("SF", "", "Subset_Start_Frame"),
    ("SR", "", "Start_Row"),
    ("STP", "", "Frame_Step"),
    ("UA", "Output_Alpha", ""),
    ("UF", "Field_Render", ""),
    ("W", "", "Width"),
    ("WT", "", "Work_Threads"),
];

/// Those that cannot change a picture here: display, pause, messages, bounding and the like.
const IDLE_SWITCHES: &str = "AG B C D EP G HR J MB MI P RF RP RS RVP SP SU TH UD UL UO UR UV V WL X";

impl Job {
    /// Reads a command line as POV-Ray does: first any `povray.ini`, and then each word in turn.
    pub fn from_words(words: &[String]) -> Result<Self, Diagnostic> {
        let mut request = Request::default();
        let home = std::env::home_dir().map(|home| home.join(".povray/3.7/povray.ini"));
        let defaults = std::env::var_os("POVINI")
            .map(PathBuf::from)
            .into_iter()
            .chain(["povray.ini".into()])
            .chain(home);
        if let Some(path) = defaults.into_iter().find(|path| path.is_file()) {
            request.read_file(&path, "")?;
        }
        let mut words = words.iter();
        while let Some(word) = words.next() {
            // A file's name may be the next word.
            let is_bare = word.len() == 2
                && word.starts_with(['+', '-'])
                && word.ends_with(['I', 'O', 'L', 'i', 'o', 'l']);
            let word = if is_bare {
                format!("{word}{}", words.next().map_or("", String::as_str))
            } else {
                word.clone()
            };
            request.read_word(&word, &|message| Diagnostic::new(Path::new(&word), message))?;
        }
        request.into_job()
    }
}

impl Request {
    /// `fault` makes a message about this word.
    fn read_word(&mut self, word: &str, fault: &dyn Fn(&str) -> Diagnostic) -> Result<(), Diagnostic> {
        let mut set = |key: &str, value: &str| {
            let warning =
                self.set(key.trim(), value.trim().trim_matches('"')).map_err(|message| fault(&message))?;
            self.warnings.extend(warning.map(|message| fault(message).into_warning()));
            Ok(())
        };
        if let Some(switch) = word.strip_prefix(['+', '-']).filter(|it| !it.is_empty()) {
            let known = SWITCHES.iter().copied().chain(IDLE_SWITCHES.split(' ').map(|name| (name, "", "")));
            let starts =
                |name: &str| switch.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name));
            let Some((name, by_sign, by_rest)) = known.filter(|it| starts(it.0)).max_by_key(|it| it.0.len())
            else {
                return Err(fault("there is no such switch"));
            };
            if !by_sign.is_empty() {
                set(by_sign, if word.starts_with('+') { "on" } else { "off" })?;
            }
            let is_given = !by_rest.is_empty() && (by_sign.is_empty() || switch.len() > name.len());
            return if is_given { set(by_rest, &switch[name.len()..]) } else { Ok(()) };
        }
        let word = word.trim_matches('"');
        match word.split_once('=').filter(|_| !Path::new(word).is_file()) {
            Some((key, file)) if key.trim().eq_ignore_ascii_case("Include_Ini") => {
                self.read_word(file.trim(), fault)
            }
            Some((key, value)) => set(key, value),
            None if word.to_ascii_lowercase().ends_with(".pov") || word == "-" => {
                set("Input_File_Name", word)
            }
            None => {
                let (name, section) =
                    word.strip_suffix(']').and_then(|it| it.rsplit_once('[')).unwrap_or((word, ""));
                let folders = self
                    .options
                    .library
                    .iter()
                    .cloned()
                    .chain(crate::library::installed().into_iter().map(|it| it.with_file_name("ini")));
                let mut paths =
                    folders.flat_map(|folder| [folder.join(name), folder.join(format!("{name}.ini"))]);
                let path = paths
                    .find(|path| path.is_file())
                    .ok_or_else(|| fault("there is no such `.ini` file; name a scene with +I"))?;
                self.read_file(&path, section)
            }
        }
    }

    /// Reads one section of a file, or what comes before them all.
    fn read_file(&mut self, path: &Path, section: &str) -> Result<(), Diagnostic> {
        if self.files.len() >= MOST_FILES {
            return Err(Diagnostic::new(
                path,
                format_args!("`.ini` files name one another past the limit of {MOST_FILES}"),
            ));
        }
        self.files.push(path.to_owned());
        let bytes = Bytes::read(path)?;
        let (file, mut start) = (bytes.decode(), 0);
        let (mut is_chosen, mut is_found) = (true, section.is_empty());
        for line in file.text.split_inclusive(['\n', '\r']) {
            let mut rest = line
                .trim_start_matches(|it: char| it.is_whitespace() || it == '\u{feff}')
                .trim_end_matches('\u{1a}');
            if let Some((name, _)) = rest.strip_prefix('[').and_then(|it| it.split_once(']')) {
                is_chosen = name.trim().eq_ignore_ascii_case(section.trim());
                is_found |= is_chosen;
                rest = "";
            }
            while is_chosen && !rest.is_empty() && !rest.starts_with([';', '#']) {
                let word = first_option(rest);
                let at = start + line.trim_end_matches('\u{1a}').len() - rest.len();
                self.read_word(word, &|message| file.error_at(at..at + word.len(), message))?;
                rest = rest[word.len()..].trim_start();
            }
            start += line.len();
        }
        if is_found { Ok(()) } else { Err(file.error(format_args!("there is no section `[{section}]`"))) }
    }
}

/// A switch runs to a space. A value runs to a comment, a switch or another key, so a name may hold spaces.
fn first_option(line: &str) -> &str {
    let (is_switch, mut is_quoted, mut has_value) = (line.starts_with(['+', '-']), false, false);
    let starts_option = |rest: &str| {
        let word = rest.split_whitespace().next().unwrap_or_default();
        word == "#"
            || word.contains('=')
            || (word.starts_with(['+', '-']) && word[1..].starts_with(char::is_alphabetic))
    };
    let is_command =
        line.split('=').next().is_some_and(|key| key.trim().to_ascii_lowercase().ends_with("_command"));
    let end = line.char_indices().find(|&(at, it)| {
        is_quoted ^= it == '"';
        has_value |= !it.is_whitespace() && it != '=' && line[..at].trim_end().ends_with('=');
        let is_gap = it.is_whitespace()
            && !is_command
            && (is_switch
                || (has_value
                    && !line[..at].trim_end().ends_with('=')
                    && !line[at..].trim_start().starts_with('=')
                    && starts_option(&line[at..])));
        !is_quoted && (it == ';' || is_gap)
    });
    line[..end.map_or(line.len(), |it| it.0)].trim_end()
}
