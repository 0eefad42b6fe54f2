//! Every parser as a function of bytes that panics on a fault. `tests/fuzz` drives them with
//! libFuzzer, and the test here with seeded damage to their samples.

mod checks;
#[cfg(test)]
mod tests;

use std::path::Path;

/// One kind of input.
pub struct Parser {
    /// Its name, for choosing it.
    pub name: &'static str,
    /// Sound inputs, to damage.
    pub samples: &'static [&'static str],
    read: fn(&[u8], &Path) -> crate::error::Result<()>,
}

impl Parser {
    /// Reads some bytes and uses the result, with `folder` for its files. Says whether they were accepted.
    pub fn accepts(&self, bytes: &[u8], folder: &Path) -> bool {
        let read = (self.read)(bytes, folder);
        read.inspect_err(|error| assert!(error.is_bad_input(), "{error}")).is_ok()
    }
}

/// All of them.
pub const PARSERS: [Parser; 20] = [
    Parser { name: "spec", samples: SPECS, read: checks::spec },
    Parser { name: "cells", samples: CELLS, read: checks::cells },
    Parser { name: "book", samples: BOOKS, read: checks::book },
    Parser { name: "columns", samples: COLUMNS, read: checks::columns },
    Parser { name: "boards", samples: BOARDS, read: checks::boards },
    Parser { name: "episode", samples: EPISODES, read: checks::episode },
    Parser { name: "psq", samples: PSQ, read: checks::psq },
    Parser { name: "sgf", samples: SGF, read: checks::sgf },
    Parser { name: "sav", samples: SAV, read: checks::sav },
    Parser { name: "unnamed", samples: UNNAMED, read: checks::unnamed },
    Parser { name: "table", samples: TABLES, read: checks::table },
    Parser { name: "config", samples: CONFIGS, read: checks::config },
    Parser { name: "checkpoint", samples: CHECKPOINTS, read: checks::checkpoint },
    Parser { name: "journal", samples: JOURNALS, read: checks::journal },
    Parser { name: "edited_journal", samples: JOURNALS, read: checks::edited_journal },
    Parser { name: "ratings", samples: RATINGS, read: checks::ratings },
    Parser { name: "annotations", samples: ANNOTATIONS, read: checks::annotations },
    Parser { name: "transcript", samples: TRANSCRIPTS, read: checks::transcript },
    Parser { name: "messages", samples: MESSAGES, read: checks::messages },
    Parser { name: "protocol", samples: PROTOCOL, read: checks::protocol },
];

macro_rules! stored {
    ($name:literal) => {
        include_str!(concat!("../../tests/data/format-1/", $name))
    };
}

/// The files that a checkpoint or a journal belongs with.
const RUN: [(&str, &str); 2] =
    [("run.toml", stored!("unfinished/run.toml")), ("run-book-1.txt", stored!("unfinished/run-book-1.txt"))];

// Sound inputs that between them use most of each syntax.
const SPECS: &[&str] = &[
    "minimax:depth=1..2/full:width=8:name=m",
    "pattern:noise=0/0.5:name=\"a:b, c\"",
    "mcts:sims=1.5k:c=0.7",
];

const CELLS: &[&str] = &["h8 i9,h10;af32", "H8I9a1"];

const BOOKS: &[&str] = &["h8i9h10\nH8 G7 # a note\n\n0,0, 1,-1, -7,7\r\n", "4453\n1 2 # a note\nd6d5\n"];

const COLUMNS: &[&str] = &["4453\n1212121\r\n\n44444433\n", "1.2 2.4 3.4\n4.4 5.1", "1. d1 d2 2. c1"];

const BOARDS: &[&str] = &[
    "{\"board\": [0, 0, 0, 0, 2, 0, 1, 1, 0], \"score\": -5}\n[[0, 0, 0], [0, 0, 0], [0, 1.0, 0]]\n",
    "a,bb,c,d,e,f,g,h,i,result\nx,o,b,x,b,b,b,b,b,win\n0;0;0;0;0;0;1;-1;0\n.../.../XO. draw\n",
];

const EPISODES: &[&str] = &[
    r#"{"configuration": {"columns": 3, "inarow": 2, "rows": 2}, "info": {"TeamNames": ["a", "b"]}, "steps": [
    [{"action": 0, "reward": 0, "status": "ACTIVE"}, {"action": 0, "reward": 0, "status": "INACTIVE"}],
    [{"action": 1, "reward": 0, "status": "INACTIVE"}, {"action": 0, "reward": 0, "status": "ACTIVE"}],
    [{"action": 0, "reward": 0, "status": "ACTIVE"}, {"action": 2, "reward": 0, "status": "INACTIVE"}],
    [{"action": 1, "reward": 1, "status": "DONE"}, {"action": null, "reward": -1, "status": "DONE"}]]}"#,
];

const PSQ: &[&str] = &[
    "Piskvorky 15x15, 11:11, 1\n8,8,12\n1,1,0\n9,8,3\n2,1,0\none.zip\ntwo.zip\n-1\n0,Freestyle\n",
    "Piskvorky 3x3, 11:11, 0\r\n1,1,0\r\n1,2,0\r\n2,1,0\r\n2,2,0\r\n3,1,0\r\n-1\r\n",
    "Piskvorky 6x5, 7:7, 0\n1,1,2\n2,2,0\n3,1,70\none\ntwo\n15\n",
    "Piskvorky 15x15, 11:11, 0\n8,8,0\n9,9,5\n8,9,5\n9,9,5\none\ntwo\n-1\n2,kinarow opening_plies=1\n",
];

const SGF: &[&str] = &[
    "(;FF[4]CA[UTF-8]SZ[9:7]RU[renju]KR[5]KP[1]GN[3]PB[a\\]]PW[b]RE[W+T]KE[timeout]AB[aa][ba]AW[ab](;W[bb];B[tt])(;W[dd]))",
    "(;SZ[3]RU[0]RE[B+]TE[five connection];B[aa];W[ab];B[ba];W[bb];B[ca])\n(;B[hh])",
    "(;SiZe[9]5A[aa]GN[RIF rule]RU[basicruleRENJUvcnruleNOVC]RE[1-0]C[startTurnIdx=1]AB[aa:ba]AW[ac:bc];B[ee]C[opening move];)",
];

const SAV: &[&str] = &["15\n15\n3\n7 7\n8 3\n0 14\n"];

/// The formats that are told by their text: RIF, PGN, PlayOK's, moves alone and lines of scores.
const UNNAMED: &[&str] = &[
    r#"<?xml version="1.0"?><database><rule id="1" name="RIF"/><player id="1" name="A &amp; B" surname="C"/>
    <player id="2" name="D"/><game rule="1" black="1" white="2" bresult="0.5"><move>h8 i9</move></game></database>"#,
    "[Event \"9x9 k=5 renju\"]\n[White \"a \\\"b\\\"\"]\n[Black \"c\"]\n[Result \"1-0\"]\n\n1. d4 d5 1-0\n\n\
     [Black \"c\"][White \"d\"][Result \"0-1\"]\n[Termination \"Black win by time forfeit\"]\n0-1\n",
    "[Black \"a\"]\n[White \"b\"]\n[Result \"0-1\"]\n[GameType \"60,15\"]\n\n1. d4 h8 2. m3 white 3. -- h9 0-1\n",
    "1. h8 h9 2. i8_i9\n3) j8 j9 4 k8-k9 5.l8",
    "A title\na - b: 10 : 2\nb vs c 7-5\na - Total: 10 : 2\n",
];

const TABLES: &[&str] = &[
    stored!("finished/games.csv"),
    stored!("finished/winrates.csv"),
    "A title\nBlack;White;Result;Size;Moves\n'=a;\"b;c\";B;6x7;a1 b2\n\nb;a;1/2-1/2;9;\n",
    "agent,opponent,wins,draws,losses\na,b,\"1,200\",0,3.0\nb,c,7,0,0\nd,e,0,4,0\n",
];

const CONFIGS: &[&str] = &[
    "seed = 7\nsize = [3, \"5..6\", \"6x7\"]\nk = \"3,4\"\nagents = \"random,mcts:sims=1..2\"\ngames = \"1k\"\nshard = \"1/2\"",
    "sprt = [0, 10]\nalpha = 0.1\ngame_time = \"1.5m\"\nincrement = \"1s\"\n[[board]]\nsize = 9\nrule = \"caro\"\n\
     openings = \"random:2\"\n[[agent]]\nspec = \"pattern\"\n[[agent]]\nname = \"e\"\ncommand = \"./e 'a b'\"\n\
     memory = \"1GB\"\ninfo = { max_node = 8 }",
];

const CHECKPOINTS: &[&str] = &[
    stored!("unfinished/checkpoint.json"),
    stored!("finished/checkpoint.json"),
    r#"{"experiment":9655394710753934364,"games":{"bytes":0,"crc32":0},
    "ledger":{"next":0,"tallies":[{},{},{}],"ahead":{"1":{"start":1,"rows":"",
    "games":[{"outcome":["white","crash"],"plies":2,"opening_plies":1,"fingerprint":7}],"took":{"secs":0,"nanos":9},
    "details":[{"offset":0,"fault":"x","moves":"a1 b2","transcript":null,"timings":[{"moves":1,"nanos":1,
    "slowest_nanos":1},{"moves":0,"nanos":0,"slowest_nanos":0}]}]}},"test":{"verdict":null,"llr":0.5,"path":[[1,0.5]]}}}"#,
];

const JOURNALS: &[&str] = &[stored!("unfinished/games.csv")];

const RATINGS: &[&str] = &[
    include_str!("../../tests/data/scale-1/ratings.json"),
    include_str!("../../tests/data/scale-2/ratings.json"),
];

const ANNOTATIONS: &[&str] = &["rows,cols,k,rule,game,black,white,ply,move,time_us,score,depth,nodes,text\n\
    3,3,3,freestyle,1,a,'=b,1,b2,7,0.5000,4,90,\"'=so, \"\"no\"\"\"\n3,3,3,freestyle,2,a,c,2,a1,0,,,,\n"];

const TRANSCRIPTS: &[&str] = &[
    r#"{"rows":3,"cols":3,"k":3,"rule":"caro","game":1,"black":"a","white":"b","agent":"a","ply":1,"answer":"**b2**\n","comment":"","refused":null}"#,
];

const MESSAGES: &[&str] = &[
    "Speed 4K | Depth 15-24 | Eval -215 | Node 73K\n(2) 3\nkinarow_score 0.5",
    "Visits 12 Winrate 61.3% ev W7 nd 9t",
];

const PROTOCOL: &[&str] = &[
    "ABOUT\nINFO rule 4\nINFO timeout_turn 100\nINFO time_left 900\nSTART 15\nBEGIN\nTURN 0,0\nRESTART\nEND",
    "INFO kinarow_k 3\nINFO kinarow_seed 1\nRECTSTART 4,3\nBOARD\n0,0,2\n1,1,1\n1,0,2\nDONE\nTAKEBACK 2,0\nSUGGEST 1,2",
];
