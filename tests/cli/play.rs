use crate::harness::{Sandbox, assert_has};

/// What `play` prints when these lines are typed, with `|` between them.
fn session(sandbox: &Sandbox, flags: &str, lines: &str) -> String {
    let ran = sandbox.typing(&format!("play --seed 1 {flags}"), lines.replace('|', "\n"));
    assert_eq!((ran.code, ran.err.as_str()), (Some(0), ""));
    ran.out
}

#[test]
fn a_whole_visit_through_the_menu() {
    let lines = "9|1|minmax|2|2|b2|z9|what|hint|1 2|undo|help|a2|save game.sgf|c3|a1|b1|c1|b3|y|quit";
    let sandbox = Sandbox::new();
    insta::assert_snapshot!(session(&sandbox, "", lines));
    assert_has(&sandbox.ok("judge game.sgf").out, "pattern v unknown white: unfinished");
    assert_has(&session(&sandbox, "-n 3", "save game.sgf"), "already exists");
    assert_has(
        &session(&sandbox, "", "3|0|2x9|10|4|renju|caro|4|ａ１"),
        "2x9 k=4 caro: black (X) against white (O)",
    );
}

#[test]
fn a_save_replaces_only_its_own_game_and_states_its_rules() {
    let sandbox = Sandbox::new();
    let out = session(&sandbox, "-n 7 -k 2 -a human", "a1|save g.psq|g7|a2|save g.psq|y|b2|save g.psq");
    assert_has(&out, "g.psq already exists");
    assert_has(&sandbox.ok("judge g.psq").out, "black wins by a line");
    session(&sandbox, "-n 7 -k 3 --rule caro -a human", "a1|save open.psq");
    assert_has(&sandbox.ok("judge open.psq").out, "unfinished, white to move (1 move, 7x7 k=3 caro)");
}

#[test]
fn a_full_board_is_a_draw_and_the_score_runs_on() {
    let out =
        session(&Sandbox::new(), "-n 3 -a human", "a1|b1|c1|b2|a2|c2|b3|a3|c3|y|a1|a2|b1|b2|c1|undo|c3|c2|n");
    for score in [
        "Draw on a full board.\nScore: black 0, white 0, draws 1.",
        "black 1, white 0, draws 1.",
        "black 0, white 1, draws 1.",
    ] {
        assert_has(&out, score);
    }
}

#[test]
fn short_diagonals_win_on_a_large_board() {
    for moves in ["e1|a9|f2|b9|g3|c9|h4", "a4|a9|b3|b9|c2|c9|d1"] {
        let out = session(&Sandbox::new(), "-n 9 -k 4 -a human", moves);
        assert!(out.contains("Black wins by a line") && out.matches("*X*").count() == 3, "{out}");
    }
}

#[test]
fn each_bad_move_has_its_own_message_and_another_try() {
    let out = session(&Sandbox::new(), "-n 7 --rule renju -a human", "c4|a1|e4|g1|d3|a7|d5|g7|d4|c4|h1|x|b2");
    for message in
        ["d4 is forbidden", "c4 is already taken", "h1 is off the board", "Cannot read \"x\"", " 2  . [X]"]
    {
        assert_has(&out, message);
    }
}

#[test]
fn letters_for_numbers_end_with_the_input() {
    let sandbox = Sandbox::new();
    assert_eq!(session(&sandbox, "", &"x|".repeat(50)).matches("type a number from 1 to 5").count(), 50);
    assert_eq!(sandbox.typing("play -n 3", vec![0xff; 100_000]).code, Some(0));
}

#[test]
fn the_computer_leaves_the_corner_and_plays_a_large_board_to_its_end() {
    let sandbox = Sandbox::new();
    let out = session(&sandbox, "-n 32 -k 3 -a pattern", "af32|ae32");
    assert!(
        ["ad32", "af31", "ae31"].iter().any(|cell| out.contains(&format!("pattern plays {cell}."))),
        "{out}"
    );
    // With no retrying, the last empty cell costs what the first did.
    let cells: Vec<String> =
        (0..400).map(|i| i * 137 % 400).map(|i| format!("{} {}", i / 20 + 1, i % 20 + 1)).collect();
    let out = session(&sandbox, "-n 20 -k 20 -a random --side white", &cells.join("|"));
    assert!(out.contains("Draw on a full board") && out.matches("random plays").count() == 200);
}

#[cfg(target_os = "linux")]
mod on_a_terminal {
    use std::fs::File;
    use std::io::{Read, Write};
    use std::process::Child;
    use std::sync::{Arc, Mutex};

    use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
    use rustix::termios::{LocalModes, Winsize, tcgetattr, tcsetwinsize};

    use crate::harness::{Sandbox, signal, wait_until};

    struct Terminal {
        master: File,
        slave: File,
        child: Child,
        shown: Arc<Mutex<String>>,
    }

    impl Terminal {
        fn open(sandbox: &Sandbox, line: &str) -> Self {
            let master =
                File::from(openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap());
            grantpt(&master).and_then(|()| unlockpt(&master)).unwrap();
            tcsetwinsize(&master, Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();
            let slave = File::options()
                .read(true)
                .write(true)
                .open(ptsname(&master, []).unwrap().to_str().unwrap())
                .unwrap();
            let end = || slave.try_clone().unwrap();
            let child = sandbox
                .command(line)
                .env("TERM", "xterm")
                .env("NO_COLOR", "1")
                .stdin(end())
                .stdout(end())
                .stderr(end())
                .spawn()
                .unwrap();
            let shown = Arc::new(Mutex::new(String::new()));
            let mut reader = master.try_clone().unwrap();
            let text = Arc::clone(&shown);
            std::thread::spawn(move || {
                let mut buffer = [0; 4096];
                while let Ok(length @ 1..) = reader.read(&mut buffer) {
                    *text.lock().unwrap() += &String::from_utf8_lossy(&buffer[..length]);
                }
            });
            Self { master, slave, child, shown }
        }

        #[track_caller]
        fn press(&mut self, keys: &str, expected: &str) {
            self.master.write_all(keys.as_bytes()).unwrap();
            wait_until(expected, || self.shown.lock().unwrap().contains(expected));
        }

        #[track_caller]
        fn assert_restored(mut self, code: i32) {
            assert_eq!(self.child.wait().unwrap().code(), Some(code));
            assert!(
                tcgetattr(&self.slave).unwrap().local_modes.contains(LocalModes::ECHO | LocalModes::ICANON)
            );
            self.press("", "\x1b[?1000l\x1b[?1049l");
        }
    }

    #[test]
    fn arrows_the_mouse_and_typing_all_play() {
        let sandbox = Sandbox::new();
        let mut terminal = Terminal::open(&sandbox, "play -n 3 -a human");
        terminal.press("", "Black's move (X) [b2]");
        terminal.press("\x1b[A\x1b[A\x1b[D\r", "White's move (O) [b1]");
        terminal.press("\x1b[<0;11;5M", "Black's move (X) [c2]");
        terminal.press("bx\x7f1\r3 1\rC1\r", "Black wins by a line");
        terminal.press("\x04", "1 *X**X*[X]");
        terminal.assert_restored(0);
    }

    #[test]
    fn ctrl_c_or_a_signal_restores_the_terminal_even_in_mid_search() {
        let sandbox = Sandbox::new();
        let mut terminal = Terminal::open(&sandbox, "play -a minimax:depth=32:width=200");
        terminal.press("", "Your move");
        terminal.press("h8\r", "[X]");
        terminal.press("\x03", "");
        terminal.assert_restored(130);

        let mut terminal = Terminal::open(&sandbox, "play");
        terminal.press("", "Which game?");
        assert!(signal("TERM", terminal.child.id()));
        terminal.assert_restored(130);
    }

    #[test]
    fn a_tournament_shows_a_bar_with_an_estimate() {
        let sandbox = Sandbox::new();
        let mut terminal = Terminal::open(&sandbox, "tournament -n 15 -g 1M --no-games -o run");
        terminal.press("", "so far, ETA");
        assert!(signal("INT", terminal.child.id()));
        assert_eq!(terminal.child.wait().unwrap().code(), Some(130));
    }
}
