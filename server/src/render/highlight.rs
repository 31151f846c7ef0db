//! Colours code in the few classes that style/tokens.css knows. Whatever lies past a limit stays plain.

use std::sync::{Arc, LazyLock, Weak};
use std::time::{Duration, Instant};

use ambit_shared::view::{Runs, TokenClass};
use parking_lot::Mutex;
use syntect::easy::ScopeRegionIterator;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxReference, SyntaxSet};

const CODE_BYTES: usize = 256 << 10;
/// A grammar's patterns can take time quadratic in a line's length.
const LINE_BYTES: usize = 2000;
/// Compiled grammars take megabytes, which an idle server gives back.
const KEEP_GRAMMARS: Duration = Duration::from_secs(60);

/// The innermost scope that starts with one of these decides, and the first match wins.
static CLASSES: LazyLock<Vec<(Scope, TokenClass)>> = LazyLock::new(|| {
    use TokenClass::*;
    [
        ("comment", Comment),
        ("string", String),
        ("markup.raw", String),
        ("constant", Constant),
        ("support.constant", Constant),
        ("entity.other.attribute-name", Constant),
        ("keyword.operator.word", Keyword),
        ("keyword.operator", Plain),
        ("keyword", Keyword),
        ("storage", Keyword),
        ("variable.language", Keyword),
        ("entity.name.function", Function),
        ("entity.name.tag", Function),
        ("support.function", Function),
        ("support.macro", Function),
        ("variable.function", Function),
        ("markup.heading", Function),
        ("entity.name", Type),
        ("support.type", Type),
        ("support.class", Type),
        ("markup.inserted", Inserted),
        ("markup.deleted", Deleted),
    ]
    .into_iter()
    .filter_map(|(name, class)| Some((Scope::new(name).ok()?, class)))
    .collect()
});

/// `language` is a fence's word or a file's name. No line is started after `time` has passed, bar the first.
pub fn highlight(code: &str, language: &str, time: Duration) -> Runs {
    let grammars = grammars();
    let mut runs = Runs::new();
    if let Some(grammar) = find(&grammars, language) {
        colour(&code[..code.floor_char_boundary(CODE_BYTES)], grammar, &grammars, Instant::now() + time, &mut runs);
    }
    let covered: usize = runs.iter().map(|run| run[0] as usize).sum();
    extend(&mut runs, code.len() - covered, TokenClass::Plain);
    runs
}

/// Stops early if the grammar fails.
fn colour(code: &str, grammar: &SyntaxReference, all: &SyntaxSet, deadline: Instant, runs: &mut Runs) -> Option<()> {
    let (mut parser, mut scopes) = (ParseState::new(grammar), ScopeStack::new());
    for line in code.split_inclusive('\n') {
        if line.len() > LINE_BYTES {
            extend(runs, line.len(), TokenClass::Plain);
            continue;
        }
        let changes = parser.parse_line(line, all).ok()?;
        for (text, change) in ScopeRegionIterator::new(&changes, line) {
            scopes.apply(change).ok()?;
            extend(runs, text.len(), class_of(&scopes));
        }
        if Instant::now() > deadline {
            break;
        }
    }
    Some(())
}

fn class_of(scopes: &ScopeStack) -> TokenClass {
    let known = |scope: &Scope| CLASSES.iter().find(|(prefix, _)| prefix.is_prefix_of(*scope));
    scopes.as_slice().iter().rev().find_map(known).map_or(TokenClass::Plain, |&(_, class)| class)
}

fn extend(runs: &mut Runs, length: usize, class: TokenClass) {
    match runs.last_mut() {
        _ if length == 0 => {}
        Some([before, same]) if *same == class as u32 => *before += length as u32,
        _ => runs.push([length as u32, class as u32]),
    }
}

fn find<'a>(grammars: &'a SyntaxSet, language: &str) -> Option<&'a SyntaxReference> {
    let name = language.rsplit('/').next()?.to_ascii_lowercase();
    let token = |word: &str| {
        grammars.find_syntax_by_token(match word {
            "shell" | "console" => "sh",
            "jsx" => "tsx",
            "mjs" | "cjs" | "node" => "js",
            "jsonc" | "json5" => "json",
            "golang" => "go",
            "csharp" => "cs",
            word => word,
        })
    };
    token(&name).or_else(|| token(name.rsplit('.').next()?))
}

fn grammars() -> Arc<SyntaxSet> {
    static LOADED: Mutex<Weak<SyntaxSet>> = Mutex::new(Weak::new());
    let mut loaded = LOADED.lock();
    loaded.upgrade().unwrap_or_else(|| {
        let grammars = Arc::new(two_face::syntax::extra_newlines());
        *loaded = Arc::downgrade(&grammars);
        let kept = grammars.clone();
        std::thread::spawn(move || {
            std::thread::sleep(KEEP_GRAMMARS);
            drop(kept);
        });
        grammars
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const AMPLE: Duration = Duration::from_secs(600);

    fn tokens<'a>(mut code: &'a str, language: &str, time: Duration, class: TokenClass) -> Vec<&'a str> {
        let mut found = Vec::new();
        for [length, run_class] in highlight(code, language, time) {
            let (text, rest) = code.split_at(length as usize);
            found.extend((run_class == class as u32).then_some(text.trim()));
            code = rest;
        }
        assert_eq!(code, "", "the runs cover the code");
        found
    }

    #[test]
    fn a_fence_word_or_a_file_name_picks_the_grammar() {
        let code = "// naïve\r\nfn main() { \"你好\" }";
        for language in ["rust", "Rust", "rs", "src/main.RS"] {
            assert_eq!(tokens(code, language, AMPLE, TokenClass::Comment), ["// naïve"], "{language}");
            assert_eq!(tokens(code, language, AMPLE, TokenClass::String), ["\"你好\""], "{language}");
        }
        assert_eq!(highlight(code, "no-such-language", AMPLE), [[code.len() as u32, 0]]);
    }

    #[test]
    fn the_usual_languages_are_known() {
        let grammars = grammars();
        let words =
            "ts typescript jsx a.mjs python shell bash json yaml toml go c++ csharp sql html css diff Dockerfile";
        for word in words.split(' ') {
            assert!(find(&grammars, word).is_some(), "{word}");
        }
    }

    #[test]
    fn what_lies_past_a_limit_stays_plain() {
        assert_eq!(tokens("\"a\"\n\"b\"\n", "json", Duration::ZERO, TokenClass::String), ["\"a\""]);
        let long_line = format!("\"{}\"\n\"b\"\n", "a".repeat(LINE_BYTES));
        assert_eq!(tokens(&long_line, "json", AMPLE, TokenClass::String), ["\"b\""]);
        let long_file = format!("{}\n\"b\"\n", "é".repeat(CODE_BYTES));
        assert!(tokens(&long_file, "json", AMPLE, TokenClass::String).is_empty());
    }
}
