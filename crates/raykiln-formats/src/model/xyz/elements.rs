//! The conventional colors and sizes of the chemical elements.

use raykiln_scene::Color;

/// From hydrogen to curium: the symbol, the covalent radius in picometers (Cordero et al. 2008), and the sRGB
/// color in Jmol's scheme.
#[rustfmt::skip]
const ELEMENTS: [(&str, u16, u32); 96] = [
    ("H", 31, 0xffffff), ("He", 28, 0xd9ffff), ("Li", 128, 0xcc80ff), ("Be", 96, 0xc2ff00),
    ("B", 84, 0xffb5b5), ("C", 76, 0x909090), ("N", 71, 0x3050f8), ("O", 66, 0xff0d0d),
    ("F", 57, 0x90e050), ("Ne", 58, 0xb3e3f5), ("Na", 166, 0xab5cf2), ("Mg", 141, 0x8aff00),
    ("Al", 121, 0xbfa6a6), ("Si", 111, 0xf0c8a0), ("P", 107, 0xff8000), ("S", 105, 0xffff30),
    ("Cl", 102, 0x1ff01f), ("Ar", 106, 0x80d1e3), ("K", 203, 0x8f40d4), ("Ca", 176, 0x3dff00),
    ("Sc", 170, 0xe6e6e6), ("Ti", 160, 0xbfc2c7), ("V", 153, 0xa6a6ab), ("Cr", 139, 0x8a99c7),
    ("Mn", 139, 0x9c7ac7), ("Fe", 132, 0xe06633), ("Co", 126, 0xf090a0), ("Ni", 124, 0x50d050),
    ("Cu", 132, 0xc88033), ("Zn", 122, 0x7d80b0), ("Ga", 122, 0xc28f8f), ("Ge", 120, 0x668f8f),
    ("As", 119, 0xbd80e3), ("Se", 120, 0xffa100), ("Br", 120, 0xa62929), ("Kr", 116, 0x5cb8d1),
    ("Rb", 220, 0x702eb0), ("Sr", 195, 0x00ff00), ("Y", 190, 0x94ffff), ("Zr", 175, 0x94e0e0),
    ("Nb", 164, 0x73c2c9), ("Mo", 154, 0x54b5b5), ("Tc", 147, 0x3b9e9e), ("Ru", 146, 0x248f8f),
    ("Rh", 142, 0x0a7d8c), ("Pd", 139, 0x006985), ("Ag", 145, 0xc0c0c0), ("Cd", 144, 0xffd98f),
    ("In", 142, 0xa67573), ("Sn", 139, 0x668080), ("Sb", 139, 0x9e63b5), ("Te", 138, 0xd47a00),
    ("I", 139, 0x940094), ("Xe", 140, 0x429eb0), ("Cs", 244, 0x57178f), ("Ba", 215, 0x00c900),
    ("La", 207, 0x70d4ff), ("Ce", 204, 0xffffc7), ("Pr", 203, 0xd9ffc7), ("Nd", 201, 0xc7ffc7),
    ("Pm", 199, 0xa3ffc7), ("Sm", 198, 0x8fffc7), ("Eu", 198, 0x61ffc7), ("Gd", 196, 0x45ffc7),
    ("Tb", 194, 0x30ffc7), ("Dy", 192, 0x1fffc7), ("Ho", 192, 0x00ff9c), ("Er", 189, 0x00e675),
    ("Tm", 190, 0x00d452), ("Yb", 187, 0x00bf38), ("Lu", 187, 0x00ab24), ("Hf", 175, 0x4dc2ff),
    ("Ta", 170, 0x4da6ff), ("W", 162, 0x2194d6), ("Re", 151, 0x267dab), ("Os", 144, 0x266696),
    ("Ir", 141, 0x175487), ("Pt", 136, 0xd0d0e0), ("Au", 136, 0xffd123), ("Hg", 132, 0xb8b8d0),
    ("Tl", 145, 0xa6544d), ("Pb", 146, 0x575961), ("Bi", 148, 0x9e4fb5), ("Po", 140, 0xab5c00),
    ("At", 150, 0x754f45), ("Rn", 150, 0x428296), ("Fr", 260, 0x420066), ("Ra", 221, 0x007d00),
    ("Ac", 215, 0x70abfa), ("Th", 206, 0x00baff), ("Pa", 200, 0x00a1ff), ("U", 196, 0x008fff),
    ("Np", 190, 0x0080ff), ("Pu", 187, 0x006bff), ("Am", 180, 0x545cf2), ("Cm", 169, 0x785ce3),
];

#[derive(Clone, Copy)]
pub struct Element {
    picometers: u16,
    color: u32,
}

impl Element {
    pub const UNKNOWN: Self = Self { picometers: 100, color: 0xff1493 };

    /// Finds an element by its atomic number, or by a label that starts with its symbol, such as `Fe`, `CL`,
    /// `C12` or `OW`.
    pub fn find(label: &str) -> Option<Self> {
        let letters = label.split(|c: char| !c.is_ascii_alphabetic()).next()?;
        let named = |symbol: &str| ELEMENTS.iter().find(|entry| entry.0.eq_ignore_ascii_case(symbol));
        let &(_, picometers, color) = match label.parse::<usize>() {
            Ok(number) => ELEMENTS.get(number.checked_sub(1)?),
            Err(_) => named(letters).or_else(|| named(letters.get(..1)?)),
        }?;
        Some(Self { picometers, color })
    }

    /// The radius in ångströms, which are the unit of XYZ files.
    pub fn radius(self) -> f64 {
        f64::from(self.picometers) / 100.0
    }

    /// The encoded color, from 0 to 1.
    pub fn color(self) -> Color {
        let [_, rgb @ ..] = self.color.to_be_bytes();
        Color::from(rgb.map(f32::from)) / 255.0
    }
}
