//! Text that a program wrote for a terminal.

/// What a terminal would show: no escape sequences, and only the last state of a line that was redrawn.
pub(super) fn legible(output: &str) -> String {
    let (mut shown, mut chars) = (String::with_capacity(output.len()), output.chars().peekable());
    let mut returned = false;
    while let Some(c) = chars.next() {
        match c {
            // A colour or a cursor move ends at its first letter, and a title or a link at a bell or an escape.
            '\x1b' => match chars.next_if(|c| "[](\\".contains(*c)) {
                Some('[' | '(') => _ = chars.find(|c| !(' '..='?').contains(c)),
                Some(']') => while chars.next_if(|c| !"\x07\x1b\n".contains(*c)).is_some() {},
                _ => {}
            },
            '\x07' => {}
            '\r' => returned = true,
            _ => {
                if std::mem::take(&mut returned) && c != '\n' {
                    shown.truncate(shown.rfind('\n').map_or(0, |newline| newline + 1));
                }
                shown.push(c);
            }
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::legible;

    #[test]
    fn output_reads_as_it_would_in_a_terminal() {
        for (output, shown) in [
            ("\x1b[1;31mfailed\x1b(B\x1b[m é", "failed é"),
            ("\x1b]8;;file:///a\x1b\\a.rs\x1b]8;;\x07:1", "a.rs:1"),
            ("start\n 10%\r 50%\r\x1b[K100%\r", "start\n100%"),
            ("a\r\nb\r\n", "a\nb\n"),
            ("cut \x1b[3", "cut "),
        ] {
            assert_eq!(legible(output), shown);
        }
    }
}
