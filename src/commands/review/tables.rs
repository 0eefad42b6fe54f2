//! The tables of a review, and its findings in words.

use std::path::Path;

use super::marks::{AgentReview, Review, Summary};
use crate::error::Result;
use crate::game::Rules;
use crate::game::notation::spaced;
use crate::records::CsvReader;
use crate::render::data_tables::{DataTable, Field};
use crate::render::text_tables::{self, TextTable};
use crate::sorting::{Order, groups};
use crate::units::{counted, grouped};

pub(crate) const REVIEW: &str = "review.csv";
pub(crate) const TURNING_POINTS: &str = "turning_points.csv";
/// Only so many agents' losses are explained in words.
const MOST_AGENTS: usize = 4;

/// `review.csv` and `turning_points.csv`.
pub(crate) fn review_tables(review: &Review) -> [DataTable; 2] {
    let columns = "agent,games,moves,inaccuracies,mistakes,blunders,losses,lost_from_opening";
    let mut summary = DataTable::new(REVIEW, columns);
    for (rules, name, agent) in each_agent(&review.summary()) {
        let counts =
            [&[agent.games, agent.moves][..], &agent.marks, &[agent.losses, agent.lost_from_opening]]
                .concat();
        summary.push(Some(rules), [name.into()].into_iter().chain(counts.into_iter().map(Field::from)));
    }
    let columns = "game,black,white,ply,agent,move,better,before,after,mark,proved,lost_the_game,file,line";
    let mut marked = DataTable::new(TURNING_POINTS, columns);
    for game in &review.games {
        let [black, white] = game.record.names().map(Field::from);
        for (index, reviewed) in game.moves.iter().enumerate() {
            let Some(mark) = reviewed.mark.filter(|_| review.concerns(game.mover(reviewed))) else {
                continue;
            };
            let mut row =
                vec![game.record.number.into(), black.clone(), white.clone(), (reviewed.ply as u64).into()];
            row.push(game.mover(reviewed).into());
            let cells = [Some(game.record.moves[reviewed.ply - 1]), reviewed.better];
            row.extend(cells.map(|cell| Field::Text(spaced(cell.as_slice()))));
            row.extend([Field::measure(reviewed.before), Field::measure(reviewed.after), mark.name().into()]);
            row.extend([reviewed.is_proved, game.turning_point() == Some(index)].map(Field::Flag));
            row.extend([game.file.as_str().into(), game.record.line.into()]);
            marked.push(Some(game.rules), row);
        }
    }
    [summary, marked]
}

fn each_agent(
    boards: &[(Rules, Vec<(String, AgentReview)>)],
) -> impl Iterator<Item = (Rules, &str, &AgentReview)> {
    boards
        .iter()
        .flat_map(|(rules, agents)| agents.iter().map(|(name, agent)| (*rules, name.as_str(), agent)))
}

/// The counts in a folder's `review.csv`, but for the causes of losses.
pub(super) fn read_summary(folder: &Path) -> Result<Summary> {
    let columns = ["agent", "games", "moves", "inaccuracies", "mistakes", "blunders", "losses"];
    let mut rows = Vec::new();
    CsvReader::read_own(&folder.join(REVIEW), columns, |row, rules, [agent, counts @ ..]| {
        let [games, moves, marks @ .., losses] = row.counts(counts)?;
        let counts = AgentReview { games, moves, marks, losses, ..AgentReview::default() };
        rows.push((rules, (row.own_name(agent)?, counts)));
        Ok(())
    })?;
    Ok(groups(rows))
}

/// Each agent's marked moves and losses, with its board if there are several.
pub(crate) fn summary_table(boards: &[(Rules, Vec<(String, AgentReview)>)]) -> TextTable {
    let first = usize::from(boards.len() <= 1);
    let row = |(rules, name, agent): (Rules, &str, &AgentReview)| {
        let counts = [&[agent.games, agent.moves][..], &agent.marks, &[agent.losses]].concat();
        [rules.to_string(), name.to_owned()]
            .into_iter()
            .chain(counts.into_iter().map(grouped))
            .skip(first)
            .collect()
    };
    let header = ["board", "agent", "games", "moves", "inaccuracies", "mistakes", "blunders", "lost"]
        .map(str::to_owned);
    TextTable {
        header: header[first..].to_vec(),
        rows: each_agent(boards).map(row).collect(),
        labels: 2 - first,
    }
}

/// Why each agent lost, and who says so.
pub(crate) fn review_findings(review: &Review) -> Vec<String> {
    let boards = review.summary();
    let why = |(rules, name, agent): (Rules, &str, &AgentReview)| {
        let place = if boards.len() == 1 { String::new() } else { format!(" on {rules}") };
        let causes = [
            (agent.lost_from_opening, "already lost when the opening ended"),
            (agent.lost_by_a_move, "lost by a move of its own"),
            (agent.conceded, "forfeited or given up"),
            (
                agent.losses - agent.lost_from_opening - agent.lost_by_a_move - agent.conceded,
                "lost by no move that could be shown",
            ),
        ];
        let causes = causes
            .iter()
            .filter(|(games, _)| *games > 0)
            .map(|(games, how)| format!("{} {how}", grouped(*games)));
        let causes = text_tables::listed(&Vec::from_iter(causes));
        match (agent.losses, counted(agent.games, "game")) {
            (0, games) => format!("{name} lost none of its {games}{place}."),
            (losses, games) => format!("{name} lost {} of its {games}{place}: {causes}.", grouped(losses)),
        }
    };
    let mut losers = Vec::from_iter(each_agent(&boards));
    losers.order_by_key(|(.., agent)| std::cmp::Reverse(agent.losses));
    let moves = || review.games.iter().flat_map(|game| &game.moves);
    let all = moves().count() as u64;
    let proved = moves().filter(|reviewed| reviewed.is_proved).count() as u64;
    let judges = if proved == all {
        "The solver proved the value of every move.".to_owned()
    } else {
        format!(
            "The solver proved {} of the {}. The rest are the opinion of expert, at {} a position.",
            grouped(proved),
            counted(all, "move"),
            counted(review.nodes, "node")
        )
    };
    let partial = (!review.is_complete()).then(|| {
        let done = grouped(review.games.len() as u64);
        let wanted = counted(review.wanted as u64, "game");
        format!("This review is partial: it was interrupted after {done} of its {wanted}.")
    });
    partial
        .into_iter()
        .chain(losers.into_iter().take(MOST_AGENTS).map(why))
        .chain((all > 0).then_some(judges))
        .collect()
}
