//! The library's Gomocup server, for `kinarow.serve`.

use std::sync::Arc;

use kinarow::bindings::{self, Served};
use kinarow::{AgentError, Registry};
use pyo3::prelude::*;

use crate::agents::{self, Batching, Callee};
use crate::front::Interpreter;
use crate::raised;

#[pyclass(module = "kinarow._native", unsendable)]
pub struct Server(bindings::Server, Arc<Interpreter>);

#[pymethods]
impl Server {
    #[new]
    fn new(agent: Py<PyAny>, batching: Option<Batching>, name: &str) -> PyResult<Self> {
        let front = Interpreter::new(None);
        let is_connectx = Python::attach(|py| Callee::new(agent.clone_ref(py), &front).is_connectx);
        let agent = Registry::default().with(agents::kind(agent, batching, &front, None)).build("python");
        let mut server = bindings::Server::new(agent.map_err(raised)?, name, None, true);
        server.is_connectx = is_connectx;
        Ok(Self(server, front))
    }

    /// The reply to a manager's line, which may be empty, or `None` if it says to end.
    fn reply(&mut self, line: &str) -> PyResult<Option<String>> {
        match self.0.obey(line) {
            Served::Silence => Ok(Some(String::new())),
            Served::Reply(reply) => Ok(Some(reply)),
            Served::End => Ok(None),
            Served::Failure(AgentError::Interrupted) => self.1.take_interruption().map(|()| None),
            Served::Failure(crash) => Err(pyo3::exceptions::PySystemExit::new_err(crash.to_string())),
        }
    }
}
