//! `kinarow engine`

use std::io::{ErrorKind, stdin, stdout};

use crate::agents::Registry;
use crate::agents::gomocup::Server;
use crate::error::{Error, Result, plain};
use crate::units::Count;

#[derive(clap::Args)]
#[command(
    after_help = "A copy of this program whose name begins with pbrain- does this with its strongest agent."
)]
pub(super) struct Args {
    /// The agent to serve, such as minimax:depth=4
    pub spec: String,
    /// For managers that send no seed [default: drawn at random]
    #[arg(long, value_name = "N")]
    pub seed: Option<Count>,
}

pub(super) fn run(args: &Args, registry: &Registry) -> Result<()> {
    let factory = registry.single(&args.spec)?;
    let seed = args.seed.map(|Count(seed)| seed);
    let mut server = Server::new(factory.build()?, &format!("kinarow {}", factory.name), seed, false);
    match server.serve(stdin().lock(), stdout().lock()) {
        Ok(Some(failure)) => Err(Error::failure(failure).at(factory.name)),
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::failure(format!("lost the manager: {}", plain(&error))))
        }
        _ => Ok(()),
    }
}
