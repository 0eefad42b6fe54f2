//! No file of a run holds a secret, and its page holds no command, path or traceback.

use crate::harness::{Ran, Sandbox, assert_has, data};

fn run_with(sandbox: &Sandbox, line: &str, variables: &[(&str, &str)]) -> Ran {
    sandbox.command(line).envs(variables.iter().copied()).output().unwrap().into()
}

#[test]
fn secrets_reach_the_engine_and_no_file() {
    let sandbox = Sandbox::new();
    let config = format!(
        "size = 9\ngames = 2\nseed = 1\nagents = 'random'\nlog = true\nannotate = true\n[[agent]]\nname = 'llm'\n\
         command = ['sh', '{}', 'leaky', '--token=EXAMPLE-ARG']\nenv = {{ MY_API_KEY = 'EXAMPLE-ENV', MODEL = 'large' }}\n\
         info = {{ password = 'EXAMPLE-INFO' }}\n",
        data("mock-engine.sh").display()
    );
    sandbox.write("study.toml", config);
    let ran =
        run_with(&sandbox, "tournament --config study.toml -o run", &[("SHELL_TOKEN", "EXAMPLE-SHELL")]);
    let said = "401 for leaky --token=<secret:LLM_TOKEN> and <secret:MY_API_KEY> and <secret:SHELL_TOKEN>";
    assert_has(&ran.err, said);
    assert_has(&sandbox.read("run/run.toml"), "MODEL = \"large\"");

    let needed =
        [("LLM_TOKEN", "EXAMPLE-ARG"), ("MY_API_KEY", "EXAMPLE-ENV"), ("LLM_PASSWORD", "EXAMPLE-INFO")];
    let ran = run_with(&sandbox, "resume run -g 4", &needed[1..]);
    assert_eq!(ran.code, Some(2));
    assert_has(&ran.err, "set the environment's variable LLM_TOKEN");
    assert_eq!(run_with(&sandbox, "resume run -g 4", &needed).code, Some(0));

    let files = sandbox.snapshot("run").into_iter().chain(sandbox.snapshot("run/logs"));
    let texts = Vec::from_iter(files.map(|(path, bytes)| (path, String::from_utf8(bytes).unwrap())));
    assert!(texts.iter().filter(|(_, text)| text.contains("<secret:")).count() >= 7);
    texts.iter().for_each(|(path, text)| assert!(!text.contains("EXAMPLE-"), "{}", path.display()));

    let page = sandbox.read("run/report.html");
    assert_has(&page, "llm forfeited 4 games");
    for private in ["mock-engine.sh", "Traceback", sandbox.path("").to_str().unwrap().trim_end_matches('/')] {
        assert!(!page.contains(private), "{private}");
    }
}

#[test]
fn a_page_names_its_inputs_without_their_folders() {
    let sandbox = Sandbox::new();
    sandbox.write("private/games.sgf", "(;SZ[3]RU[odd]PB[a]PW[b];B[aa];W[ab];B[ba];W[bb];B[ca])");
    for command in ["report", "review"] {
        sandbox.ok(&format!("{command} {} -o {command}", sandbox.path("private/games.sgf").display()));
        let page = sandbox.read(&format!("{command}/report.html"));
        assert_has(&page, "games.sgf: the rule");
        assert!(!page.contains("private"));
    }
}
