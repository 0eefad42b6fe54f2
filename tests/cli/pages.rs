//! The pages and charts of `grade` and `review`, and which games a page holds. `python/tests/test_page.py` has the rest.

use std::fs;

use crate::harness::{Sandbox, assert_has};

const GRADE: &str = "grade -a random,pattern --positions 20 --seed 1";

#[test]
fn plot_draws_grades_and_reviews_again() {
    let sandbox = Sandbox::new();
    sandbox.ok("tournament -n 3,4 -a random,pattern -g 4 --seed 1 --annotate -o duel");
    sandbox.ok("review duel/games.csv -o review");
    sandbox.ok(&format!("{GRADE} -o grades"));
    assert_has(&sandbox.read("review/report.html"), "<h1>A review of duel (seed 1)</h1>");
    fs::remove_dir_all(sandbox.path("duel")).unwrap();
    for (folder, chart) in [("review", "marks"), ("grades", "grades")] {
        let before = sandbox.snapshot(folder);
        fs::remove_dir_all(sandbox.path(&format!("{folder}/plots"))).unwrap();
        fs::remove_file(sandbox.path(&format!("{folder}/report.html"))).unwrap();
        sandbox.ok(&format!("plot {folder}"));
        assert!(sandbox.snapshot(folder) == before, "{folder}");
        sandbox.ok(&format!("plot {folder} --png --no-title -o paper"));
        sandbox.assert_same(folder, "paper", &["report.html"]);
        assert!(sandbox.path(&format!("paper/plots/{chart}-3x3-k3-freestyle.png")).exists());
    }
    sandbox.ok(&format!("{GRADE} -o others"));
    assert_has(&sandbox.refused("plot grades -o others"), "holds grades of its own");
    sandbox.write("others/grades.csv", sandbox.read("others/grades.csv").replace(",blunders,", ",errors,"));
    assert_has(&sandbox.refused("plot others"), "lacks blunders");
    sandbox.write("review/review.json", "{");
    assert_has(&sandbox.refused("plot review"), "review.json is damaged");
    sandbox.write("grades/mistakes.csv", sandbox.read("grades/mistakes.csv").replace("random", "other"));
    assert_has(&sandbox.refused("plot grades"), "grades.csv lacks this agent");
}

#[test]
fn grades_share_a_folder_with_other_results_in_either_order() {
    let sandbox = Sandbox::new();
    sandbox.ok("tournament -n 3 -g 2 -o played");
    let others =
        ["tournament -n 3 -g 2", "review played", "report played", "rate -n 3 -a random --within 300"];
    for (number, other) in others.into_iter().enumerate() {
        for (order, commands) in [[GRADE, other], [other, GRADE]].into_iter().enumerate() {
            let out = format!("out-{number}-{order}");
            commands.iter().for_each(|command| drop(sandbox.ok(&format!("{command} -o {out}"))));
            if number != 2 {
                fs::remove_file(sandbox.path(&format!("{out}/grades.html"))).unwrap();
                sandbox.ok(&format!("plot {out}"));
            }
            let [own, other] = ["grades", "report"].map(|page| sandbox.read(&format!("{out}/{page}.html")));
            assert!(own.contains("kinarow grades") && !other.contains("kinarow grades"), "{out}");
        }
    }
}

#[test]
fn a_page_has_the_same_games_however_they_were_played() {
    let sandbox = Sandbox::new();
    let play = "tournament -n 7 -k 4 -a random,pattern:noise=1 -g 20k --seed 1";
    sandbox.ok(&format!("{play} -j 1 -o one"));
    sandbox.ok(&format!("{play} -j 3 -o three"));
    for shard in 1..=2 {
        sandbox.ok(&format!("{play} --shard {shard}/2 -o shard-{shard}"));
    }
    sandbox.ok("merge shard-1 shard-2 -o merged");
    sandbox.ok("report one/games.csv -o imported");
    let games = |folder: &str| {
        let page = sandbox.read(&format!("{folder}/report.html"));
        page.split("application/json\">").nth(1).unwrap().split("</script>").next().unwrap().to_owned()
    };
    assert_has(&games("one"), "the longest");
    for other in ["three", "merged", "imported"] {
        assert_eq!(games(other), games("one"), "{other}");
    }
}
