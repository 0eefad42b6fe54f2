//! Python as the front of a command: its stderr, its signals, and its exceptions.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use kinarow::bindings::{self, Level, Progress};
use pyo3::prelude::*;
use pyo3::types::PyCFunction;

use crate::{agents, raised, spelled};

/// Each look for a signal may have to wait for the GIL.
const POLL_INTERVAL: Duration = Duration::from_millis(20);
const STRAGGLERS_WAIT: Duration = Duration::from_millis(150);
const EXIT_WAIT: Duration = Duration::from_secs(3);

pub struct Interpreter {
    /// A `kinarow._calls.Console`, if anything is to be shown.
    console: Option<Py<PyAny>>,
    halt: Arc<AtomicBool>,
    polled: Mutex<Instant>,
    working_folder: PathBuf,
    /// Python's ids of the threads that hold a function, once for each that they hold.
    threads: Mutex<Vec<u64>>,
    /// The first exception that ended the work. If that also set `halt`, it is raised as it is.
    cause: Mutex<Option<(PyErr, bool)>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Interpreter {
    pub fn new(console: Option<Py<PyAny>>) -> Arc<Self> {
        let polled = Mutex::new(Instant::now());
        Arc::new(Self {
            console,
            halt: Arc::default(),
            polled,
            working_folder: std::env::current_dir().unwrap_or_default(),
            threads: Mutex::default(),
            cause: Mutex::default(),
        })
    }

    /// Stops the work for an exception such as `KeyboardInterrupt`.
    pub fn interrupt(&self, error: PyErr) {
        lock(&self.cause).get_or_insert((error, true));
        self.halt.store(true, Ordering::Relaxed);
    }

    /// Raises the exception that has stopped the work, if one has.
    pub fn take_interruption(&self) -> PyResult<()> {
        lock(&self.cause).take().filter(|(_, halts)| *halts).map_or(Ok(()), |(error, _)| Err(error))
    }

    /// Does work that watches the flag on another thread, while this one listens for Ctrl-C.
    pub fn polling<T: Send>(&self, work: impl FnOnce(&AtomicBool) -> T + Send) -> T {
        bindings::polling(|| self.poll(), || work(&self.halt))
    }

    /// Keeps an exception as the cause of the error that the work is about to end with.
    pub fn blame(&self, error: PyErr) {
        lock(&self.cause).get_or_insert((error, false));
    }

    /// Notes that the calling thread holds a function, for as long as the result is kept.
    pub fn enlist(self: &Arc<Self>, py: Python<'_>) -> PyResult<Enlisted> {
        let id = py.import("threading")?.call_method0("get_ident")?.extract()?;
        lock(&self.threads).push(id);
        Ok(Enlisted(Arc::clone(self), id))
    }

    /// Interrupts the functions that a run has left behind, since a busy one would hog the GIL. Says whether they
    /// have all ended within `patience`.
    fn end_stragglers(&self, py: Python<'_>, patience: Duration) -> PyResult<bool> {
        let ids = lock(&self.threads).clone();
        let deadline = Instant::now() + patience;
        if !ids.is_empty() {
            py.import("kinarow._threads")?.call_method1("interrupt", (ids,))?;
        }
        while !lock(&self.threads).is_empty() && Instant::now() < deadline {
            py.detach(|| std::thread::sleep(POLL_INTERVAL));
            py.check_signals()?;
        }
        Ok(lock(&self.threads).is_empty())
    }

    /// Does some work without the GIL, and raises whatever ended it.
    pub fn run<T: Send>(
        self: &Arc<Self>,
        py: Python<'_>,
        work: impl FnOnce() -> Result<T, kinarow::Error> + Send,
    ) -> PyResult<T> {
        let result = py.detach(work).map_err(raised);
        let result = self.with_cause(py, result);
        if !self.end_stragglers(py, STRAGGLERS_WAIT)? {
            // One that comes back from a long call while Python is shutting down would abort the process.
            let front = Arc::clone(self);
            let wait = PyCFunction::new_closure(py, None, None, move |none, _| {
                front.end_stragglers(none.py(), EXIT_WAIT)
            })?;
            py.import("atexit")?.call_method1("register", (wait,))?;
        }
        result
    }

    /// The `result`, with the exception that ended its work in its place or as its cause.
    pub fn with_cause<T>(&self, py: Python<'_>, result: PyResult<T>) -> PyResult<T> {
        let cause = lock(&self.cause).take();
        match cause {
            Some((interruption, true)) => Err(interruption),
            cause => result.inspect_err(|error| {
                cause.into_iter().for_each(|(cause, _)| error.set_cause(py, Some(cause)))
            }),
        }
    }

    /// Whether a method of the console says yes. An exception in it stops the work.
    fn console_says(&self, method: &str, arguments: impl for<'py> pyo3::call::PyCallArgs<'py>) -> bool {
        let Some(console) = &self.console else { return false };
        let answer = Python::attach(|py| console.call_method1(py, method, arguments)?.is_truthy(py));
        answer.map_err(|error| self.interrupt(error)).unwrap_or(false)
    }
}

pub struct Enlisted(Arc<Interpreter>, u64);

impl Drop for Enlisted {
    fn drop(&mut self) {
        lock(&self.0.threads).extract_if(.., |id| *id == self.1).next();
    }
}

impl Progress for Interpreter {
    fn say(&self, level: Level, text: &str) {
        self.console_says("write", (format!("{}{}\n", level.label(), Level::tamed(&spelled(text))),));
    }

    fn begin(&self, _: u64, total: Option<u64>, unit: &str) {
        self.console_says("begin", (total, unit));
    }

    fn advance(&self, done: u64, detail: &str) {
        self.console_says("advance", (done, detail));
    }

    fn end(&self) {
        self.console_says("end", ());
    }

    /// An agent in this process may change the working folder.
    fn results(&self) -> PathBuf {
        self.working_folder.join(bindings::RESULTS)
    }

    fn halt(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.halt)
    }

    fn poll(&self) {
        if lock(&self.polled).elapsed() < POLL_INTERVAL {
            return;
        }
        Python::attach(|py| py.check_signals().unwrap_or_else(|error| self.interrupt(error)));
        if self.console_says("should_stop", ()) {
            self.interrupt(crate::Error::new_err(("the command was stopped", 130)));
        }
        *lock(&self.polled) = Instant::now();
    }

    fn prepare(&self, work: &mut (dyn FnMut() + Send)) {
        self.polling(|_| work());
    }
}

/// Keeps Python's state for a thread while it works. Making one for each move would cost more than the move, and
/// would empty every `threading.local`.
fn with_thread_state(work: &mut (dyn FnMut() + Send)) {
    Python::attach(|py| py.detach(work));
}

/// Runs a command on the request that the JSON `keywords` make, and gives its result as JSON.
#[pyfunction]
pub fn run(
    py: Python<'_>,
    command: &str,
    keywords: &str,
    agents: agents::InMemory,
    console: Py<PyAny>,
    program: Vec<OsString>,
) -> PyResult<String> {
    bindings::set_program(program);
    let front = Interpreter::new(Some(console));
    let kinds = agents::kinds(agents, &front);
    front.run(py, || bindings::run(command, keywords, kinds, with_thread_state, front.as_ref()))
}

/// The keywords that some flags of `kinarow tournament` stand for, as JSON. Messages then speak of flags.
#[pyfunction]
pub fn read_flags(flags: Vec<OsString>) -> PyResult<String> {
    crate::SPEAKS_OF_FLAGS.store(true, Ordering::Relaxed);
    bindings::tournament_keywords(&flags).map_err(raised)
}

/// Runs the command line as the program would, and gives its exit code. The words of `program` start it again.
#[pyfunction]
pub fn main(py: Python<'_>, words: Vec<OsString>, program: Vec<OsString>) -> u8 {
    bindings::set_program(program);
    py.detach(|| bindings::main(&words))
}
