//! A network between a browser and the test's server, which can be slow or go down.

use std::io::{self, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;
use std::time::{Duration, Instant};

pub struct Relay {
    address: SocketAddr,
    line: Arc<Line>,
}

struct Line(Mutex<State>);

struct State {
    up: bool,
    open: Vec<TcpStream>,
    bytes_per_s: f64,
    /// When each direction will have carried all that it has been given.
    free_at: [Instant; 2],
}

impl Relay {
    /// Listens on a free loopback port. All connections share `megabits_per_s` in each direction.
    pub fn to(server: SocketAddr, megabits_per_s: f64) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("loopback has a free port");
        let address = listener.local_addr().expect("it is bound");
        let bytes_per_s = megabits_per_s * 1e6 / 8.0;
        let line =
            Arc::new(Line(Mutex::new(State { up: true, open: Vec::new(), bytes_per_s, free_at: [Instant::now(); 2] })));
        let shared = line.clone();
        thread::spawn(move || listener.incoming().flatten().for_each(|client| _ = shared.join(client, server)));
        Self { address, line }
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Breaks every connection, and each new one until [`Self::restore`].
    pub fn cut(&self) {
        let mut state = self.line.state();
        state.up = false;
        state.open.drain(..).for_each(|stream| _ = stream.shutdown(Shutdown::Both));
    }

    pub fn restore(&self) {
        self.line.state().up = true;
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.cut();
    }
}

impl Line {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().expect("nothing panics while it holds the lock")
    }

    fn join(self: &Arc<Self>, client: TcpStream, server: SocketAddr) -> io::Result<()> {
        let mut state = self.state();
        if state.up {
            let server = TcpStream::connect(server)?;
            for (direction, (from, to)) in [(&client, &server), (&server, &client)].into_iter().enumerate() {
                let line = self.clone();
                let from = from.try_clone()?;
                let to = to.try_clone()?;
                thread::spawn(move || {
                    _ = line.carry(direction, &from, &to);
                    _ = (from.shutdown(Shutdown::Both), to.shutdown(Shutdown::Both));
                });
            }
            state.open.push(client);
        }
        Ok(())
    }

    fn carry(&self, direction: usize, mut from: &TcpStream, mut to: &TcpStream) -> io::Result<()> {
        to.set_nodelay(true)?;
        let mut packet = [0; 16 << 10];
        while let length @ 1.. = from.read(&mut packet)? {
            let arrives_at = {
                let mut state = self.state();
                let taken = Duration::from_secs_f64(length as f64 / state.bytes_per_s);
                state.free_at[direction] = state.free_at[direction].max(Instant::now()) + taken;
                state.free_at[direction]
            };
            thread::sleep(arrives_at.saturating_duration_since(Instant::now()));
            to.write_all(&packet[..length])?;
        }
        Ok(())
    }
}
