use crate::harness::{REPEATABLE, Sandbox, assert_has};

const RUN: &str = "tournament -n 3,9 -a random,pattern,pattern:noise=0.1 -g 100";

#[test]
fn a_runs_games_table_gives_the_runs_own_tables() {
    let sandbox = Sandbox::new();
    sandbox.write("book.txt", "a1\nb2\nc3\nb1\nc2\n");
    for (openings, run) in [("auto", "generated"), ("book.txt", "booked")] {
        sandbox.ok(&format!("{RUN} --openings {openings} --seed 1 -o {run}"));
        sandbox.ok(&format!("plot {run}/games.csv -o out"));
        sandbox.assert_same_as_imported(run, "out");
        sandbox.ok(&format!("report {run}/winrates.csv -o out"));
        let columns = |folder: &str| {
            let rows = sandbox.rows(&format!("{folder}/winrates.csv"));
            rows.iter()
                .map(|row| {
                    ["agent", "opponent", "score", "score_low", "score_high", "wins_as_black"]
                        .map(|c| row.text(c).to_owned())
                })
                .collect::<Vec<_>>()
        };
        assert_eq!(columns(run), columns("out"));
    }
}

#[test]
fn a_win_rate_table_is_no_surer_than_its_run() {
    let sandbox = Sandbox::new();
    sandbox.write("book.txt", "h8i7\nh8i9\nh8g6\n");
    for (flags, run) in
        [("--openings book.txt -a pattern,minimax:depth=1", "few"), ("-n 15 -a pattern,random", "swept")]
    {
        sandbox.ok(&format!("tournament {flags} -g 200 --seed 1 -o {run}"));
        sandbox.ok(&format!("report {run}/winrates.csv -o out"));
        let [own, again] =
            [run, "out"].map(|folder| sandbox.row(&format!("{folder}/ratings.csv"), "pattern"));
        assert!((own.number("elo_low") - again.number("elo_low")).abs() < 1.0, "{own:?} {again:?}");
    }
    assert_has(&sandbox.ok("report few/winrates.csv -o out").out, "No clear difference");
    let table =
        |wins| format!("agent,opponent,wins,draws,losses,score_low,score_high\nb,a,{wins},0,4,30%,70%\n");
    [4, 5, 40].into_iter().for_each(|wins| sandbox.write(&format!("{wins}.csv"), table(wins)));
    assert_has(&sandbox.ok("report 40.csv -o out").err, "line 2: score, score_low and score_high do not fit");
    for stale in ["11,1,8,,0.54,0.60", "11,1,8,0.62,0.51,0.73"] {
        sandbox.write(
            "typed.csv",
            format!("agent,opponent,wins,draws,losses,score,score_low,score_high\na,b,{stale}\n"),
        );
        let ran = sandbox.ok("report typed.csv -o out");
        assert_has(&ran.err, "do not fit the counts");
        assert_has(&ran.out, "No clear difference");
    }
    assert_has(&sandbox.ok("report 4.csv 5.csv -o out").err, "intervals cannot be pooled");
}

#[test]
fn faults_that_a_table_does_not_state_are_unknown() {
    let sandbox = Sandbox::new();
    sandbox.write("rates.csv", "agent,opponent,wins,draws,losses\na,b,2,1,0\n");
    sandbox.write("games.csv", "black,white,result\na,b,black\n");
    for table in ["rates.csv", "games.csv"] {
        sandbox.ok(&format!("report {table} -o out"));
        assert_eq!(
            ["a", "b"].map(|agent| sandbox.row("out/ratings.csv", agent).text("crash").to_owned()),
            ["0", ""]
        );
    }
}

#[test]
fn a_report_without_games_says_why() {
    let sandbox = Sandbox::new();
    sandbox.ok("tournament -n 3 -a random,pattern -g 10 --no-games -o run");
    assert_has(&sandbox.refused("report run --exclude random"), "exclude fewer agents");
    std::fs::remove_file(sandbox.path("run/checkpoint.json")).unwrap();
    assert_has(&sandbox.refused("report run"), "lost its checkpoint.json");
}

#[test]
fn a_run_is_reported_in_place_with_every_chart() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{RUN} --no-report --no-games --anchor pattern -o run"));
    let ratings = sandbox.read("run/ratings.csv");
    sandbox.ok("report run --png --all-charts");
    sandbox.ok("report run");
    assert_eq!(sandbox.read("run/ratings.csv"), ratings);
    assert_eq!(sandbox.row("run/ratings.csv", "pattern").number("elo"), 0.0);
    let plots = sandbox.snapshot("run/plots");
    assert_eq!(plots.len(), 2 * (6 + 6 + 2));
    assert!(plots.values().all(|bytes| bytes.starts_with(b"<svg") || bytes.starts_with(b"\x89PNG")));
    assert_has(&sandbox.read("run/report.html"), "run.toml repeats it");
}

#[test]
fn runs_are_pooled_unless_that_would_mislead() {
    let sandbox = Sandbox::new();
    for (flags, out) in [("--seed 1", "one"), ("--seed 2", "two"), ("--seed 1 -a minimax:depth=1", "overlap")]
    {
        sandbox.ok(&format!("{RUN} {flags} --no-report -o {out}"));
    }
    sandbox.ok("tournament -n 3 -a pattern:noise=0.5:name=pattern,random -g 2 -o impostor");
    sandbox.ok("report one two -o both");
    assert_eq!(sandbox.row("both/winrates.csv", "pattern").text("games"), "200");
    sandbox.write("copy.csv", sandbox.read("one/games.csv"));
    sandbox.write("rates.csv", sandbox.read("one/winrates.csv"));
    for paths in ["one/games.csv copy.csv", "copy.csv one"] {
        sandbox.ok(&format!("report {paths} -o once"));
        sandbox.assert_same("one", "once", &["boards.csv"]);
    }
    for paths in [
        "one ./one",
        "one overlap",
        "one one/games.csv",
        "one/games.csv one/winrates.csv",
        "copy.csv rates.csv",
        "rates.csv one",
    ] {
        assert_has(&sandbox.refused(&format!("report {paths}")), "count the same games twice");
    }
    assert_has(&sandbox.refused("report one impostor"), "the agent named pattern has another spec");
}

#[test]
fn excluding_an_agent_leaves_the_run_alone() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{RUN} -o run"));
    let before = sandbox.snapshot("run");
    let json: serde_json::Value = sandbox.ok("report run --exclude random --json").out.parse().unwrap();
    assert_eq!(json["ratings"].as_array().unwrap().len(), 4);
    assert_has(&sandbox.refused("report run --exclude random -o run"), "choose another --out");
    assert_has(&sandbox.refused("report run/winrates.csv -o run"), "choose another --out");
    assert_has(&sandbox.refused("report run --exclude randon"), "did you mean \"random\"?");
    assert_eq!(sandbox.snapshot("run"), before);
}

#[test]
fn tables_as_people_save_them_read_like_clean_ones() {
    let sandbox = Sandbox::new();
    let clean = "agent,opponent,wins,draws,losses\nÄ,b,1200,3,4\nb,c,5,0,7\n";
    sandbox.write("table.csv", clean);
    sandbox.ok("report table.csv -o clean");
    let utf16 = format!("\u{feff}{}", clean.replace(',', "\t").replace('\n', "\r\n"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for saved in [
        utf16,
        b"sep=;\r\nMy results;;\r\n\r\nAgent;Opponent;Wins;Draws;Losses;Score\r\n\xc4;b;1.200;3,0;4;0,99\r\n;;;;;\r\nb;c;5;0;7;0,4\r\n".to_vec(),
        "\u{feff}Losses, DRAWS ,,wins,opponent,agent\n4,3,x,\"1,200\", b ,Ä\n\n5,0,y,7,b,c\n7,0,z,5,c,b".into(),
        clean.replace('\n', "\r").into(),
    ] {
        sandbox.write("table.csv", saved);
        sandbox.ok("report table.csv -o saved");
        sandbox.assert_same("clean", "saved", &REPEATABLE[1..]);
    }
}

#[test]
fn a_doubtful_table_is_refused_with_its_cause() {
    let sandbox = Sandbox::new();
    let rates = |rows: &str| format!("agent,opponent,wins,draws,losses\n{rows}");
    for (table, cause) in [
        (rates("a,b,1,2,3\nb,a,1,2,3"), "do not mirror each other"),
        (rates("a,b,1,2,3\na,b,1,2,3"), "line 3: an earlier row has the same agent"),
        (rates("a,b,1.5,2,3"), "line 2: wins is \"1.5\""),
        (rates("a,b,1.000,2,3"), "ones or thousands"),
        (rates("a,b,1,200,2,3"), "more values than the header"),
        (rates("a,b,1,,3"), "write 0 for none"),
        (rates(""), "holds no games"),
        (rates("a,b,1,2,3\n\"") + &"x".repeat(3 << 20), "a quote is not closed"),
        ("black,white,result\r\na,b,black\r\n\r\n\r\na,b,1-0".to_owned(), "line 5: result is \"1-0\""),
        ("first,second\na,b".to_owned(), "is no table with the columns black,white,result"),
        ("PK\0\0\0".to_owned(), "not a text file"),
    ] {
        sandbox.write("table.csv", table);
        assert_has(&sandbox.refused("report table.csv -o out"), cause);
    }
    assert!(!sandbox.path("out").exists());
}

#[test]
fn imported_names_stay_text_and_read_back_as_themselves() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "games.csv",
        "black,white,result\n\"<b>&\"\"x\"\"\",=1+1,black\n=1+1,\"<b>&\"\"x\"\"\",draw\n",
    );
    sandbox.ok("report games.csv -o first");
    assert_eq!(sandbox.row("first/winrates.csv", "'=1+1").text("opponent"), "<b>&\"x\"");
    for file in ["report.html", "plots/pairings.svg", "plots/ratings.svg"] {
        let text = sandbox.read(&format!("first/{file}"));
        assert!(text.contains("&lt;b&gt;&amp;&quot;x&quot;") && !text.contains("<b>"), "{file}");
    }
    let json: serde_json::Value =
        sandbox.ok("report first/winrates.csv --anchor =1+1 -o second --json").out.parse().unwrap();
    assert_eq!([&json["ratings"][0]["agent"], &json["ratings"][1]["agent"]], ["<b>&\"x\"", "=1+1"]);
    sandbox.assert_same("first", "second", &["winrates.csv"]);
}

#[test]
fn a_table_is_told_what_it_lacks_and_what_is_assumed() {
    let sandbox = Sandbox::new();
    sandbox.write("outcome.csv", "black;white;outcome\na;b;black\n");
    assert_has(&sandbox.refused("report outcome.csv"), "has black,white but lacks result");
    for (column, warning) in [
        ("size", "has no column k"),
        ("k", "so 15 is assumed"),
        ("board_size", "if board_size is the size, rename it to size"),
    ] {
        sandbox.write("games.csv", format!("black,white,result,{column}\na,b,black,7\n"));
        assert_has(&sandbox.ok("report games.csv -o out").err, warning);
    }
}

#[test]
fn two_agents_get_a_conclusion() {
    let sandbox = Sandbox::new();
    for (counts, conclusion) in [
        ("750,0,250", "a is stronger than b, by 191 Elo (95% interval: 167 to 217)."),
        ("49,0,51", "No clear difference: b is at +7 Elo (-62 to +76) against a"),
        ("3,0,0", "No clear difference yet: a won every game"),
        ("0,9,0", "Every game between a and b was drawn."),
        ("100,0,0", "a is stronger than b, by at least 566 Elo."),
    ] {
        sandbox.write("scores.csv", format!("agent,opponent,wins,draws,losses\na,b,{counts}\n"));
        assert_has(&sandbox.ok("report scores.csv -o out").out, conclusion);
        assert_has(&sandbox.read("out/report.html"), conclusion);
    }
}

#[test]
fn at_least_means_the_lowest_bound_on_any_board() {
    let sandbox = Sandbox::new();
    sandbox.write("scores.csv", "size,k,agent,opponent,wins,losses\n9,5,a,b,62,38\n15,5,a,b,300,0\n");
    assert_has(&sandbox.ok("report scores.csv -o out").out, "by at least 17 Elo");
}

#[test]
fn a_sweep_opens_with_the_answer_and_has_a_row_for_each_board() {
    let sandbox = Sandbox::new();
    let tables = ["pattern,minimax:depth=1", "pattern,minimax:depth=1,random"].map(|agents| {
        let ran = sandbox.ok(&format!("tournament -n 7..10 -a {agents} -g 100 --seed 1 -o run --force"));
        assert_has(&sandbox.read("run/report.html"), ran.out.trim().lines().next().unwrap());
        assert_eq!(sandbox.snapshot("run/plots").len(), 1);
        assert_has(&sandbox.read("run/plots/sweep.svg"), "Score against board size");
        ran.out[..ran.out.find("Tables in").unwrap()].to_owned()
    });
    insta::assert_snapshot!(tables.concat());
}

#[test]
fn self_play_on_several_boards_is_one_table() {
    let ran = Sandbox::new().ok("tournament -n 3..7 -a random -g 200 --seed 1 -o run");
    assert_has(&ran.err, "the default --k differs between these boards");
    insta::assert_snapshot!(ran.out);
}

#[test]
fn a_sweep_that_is_too_wide_for_the_screen_names_each_boards_leaders() {
    let line =
        "tournament -n 3..6 -a minimax:depth=1..2:width=1..8 -g 2 --max-plies 4 --openings empty --no-report";
    assert_has(&Sandbox::new().ok(line).out, "lead in Elo");
}

#[test]
fn the_answer_says_where_each_agent_leads() {
    let sandbox = Sandbox::new();
    let answer = |wins: &[u32]| {
        let rows = wins.iter().zip(5..).map(|(wins, size)| format!("{size},5,a,b,{wins},{}\n", 100 - wins));
        sandbox
            .write("sweep.csv", "size,k,agent,opponent,wins,losses\n".to_owned() + &rows.collect::<String>());
        sandbox.ok("report sweep.csv -o out").out.trim().lines().next().unwrap().to_owned()
    };
    assert_eq!(
        answer(&[20, 50, 70, 80, 90]),
        "a is stronger than b on 7x7 to 9x9, by 147 to 382 Elo, each with 95% confidence. b is stronger than a on 5x5, \
         by 241 Elo (95% interval: 165 to 344). No clear difference on 6x6."
    );
}

#[test]
fn charts_follow_a_sweeps_order_and_may_go_without_titles() {
    let sandbox = Sandbox::new();
    sandbox.ok("tournament -n 5 -k 4 -a mcts:sims=100/3/20 -g 10 --seed 1 -o option");
    let chart = sandbox.read("option/plots/option-5x5-k4-freestyle.svg");
    assert!([">3<", ">20<", ">100<"].map(|tick| chart.find(tick).unwrap()).is_sorted());
    assert_has(&chart, "Elo against sims");
    sandbox.ok("plot option --no-title");
    assert!(!sandbox.read("option/plots/option-5x5-k4-freestyle.svg").contains("Elo against"));
    sandbox.ok("tournament -n 4,5 -k 3,4 -a pattern,random -g 10 -o both");
    assert_has(&sandbox.read("both/plots/grid.svg"), ">k=4<");
}

#[test]
fn a_pairings_two_scores_add_up_to_100() {
    let sandbox = Sandbox::new();
    sandbox.write("table.csv", "agent,opponent,wins,losses\na,b,5,3\nc,d,57,23\n");
    let out = sandbox.ok("report table.csv --all-charts -o out").out;
    // Each stands in the ranking and in the matrix.
    ["71.2%", "28.8%"].iter().for_each(|score| assert_eq!(out.matches(score).count(), 2, "{out}"));
    [">62<", ">38<"].iter().for_each(|score| assert_has(&sandbox.read("out/plots/heatmap.svg"), score));
}
