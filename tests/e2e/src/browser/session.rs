//! The two WebDriver protocols: commands over HTTP, and the socket that also tells of events.

use std::net::TcpStream;
use std::process::Child;
use std::sync::Mutex;

use serde_json::{Value, json};
use tungstenite::WebSocket;
use tungstenite::stream::MaybeTlsStream;

use super::launch::Driver;

pub struct Session {
    driver: Child,
    agent: ureq::Agent,
    url: String,
    socket: Mutex<WebSocket<MaybeTlsStream<TcpStream>>>,
    events: Mutex<Vec<Value>>,
}

impl Session {
    pub fn start(Driver { process: mut driver, port, capabilities }: Driver) -> Self {
        let agent: ureq::Agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into();
        let url = format!("http://127.0.0.1:{port}/session");
        let started =
            post(&agent, &url, &json!({"capabilities": {"alwaysMatch": capabilities}})).unwrap_or_else(|error| {
                _ = driver.kill();
                panic!("the browser did not start: {error}")
            });
        let url = format!("{url}/{}", started["sessionId"].as_str().unwrap_or_default());
        let socket_url = started["capabilities"]["webSocketUrl"].as_str().expect("the browser speaks WebDriver BiDi");
        let (socket, _) = tungstenite::connect(socket_url).expect("the browser's socket opens");
        Self { driver, agent, url, socket: Mutex::new(socket), events: Mutex::default() }
    }

    pub fn driver_id(&self) -> u32 {
        self.driver.id()
    }

    pub fn post(&self, command: &str, parameters: Value) -> Result<Value, String> {
        post(&self.agent, &format!("{}/{command}", self.url), &parameters)
    }

    #[track_caller]
    pub fn ask(&self, method: &str, parameters: Value) -> Value {
        let mut socket = self.socket.lock().expect("no earlier command failed");
        let command = json!({"id": 1, "method": method, "params": parameters});
        socket.send(command.to_string().into()).expect("the browser is running");
        loop {
            let message = socket.read().expect("the browser is running").into_data();
            let Ok(mut message) = serde_json::from_slice::<Value>(&message) else { continue };
            match message["type"].as_str() {
                Some("event") => self.events.lock().expect("nothing panics here").push(message["params"].take()),
                Some("success") => return message["result"].take(),
                _ => panic!("{method}: {message}"),
            }
        }
    }

    /// The events since the last call.
    pub fn take_events(&self) -> Vec<Value> {
        self.ask("browsingContext.getTree", json!({}));
        std::mem::take(&mut self.events.lock().expect("nothing panics here"))
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        _ = self.agent.delete(&self.url).call();
        _ = self.driver.kill();
        _ = self.driver.wait();
    }
}

fn post(agent: &ureq::Agent, url: &str, body: &Value) -> Result<Value, String> {
    let mut response = agent.post(url).send_json(body).map_err(|error| error.to_string())?;
    let body = response.body_mut().with_config().limit(u64::MAX);
    let value = body.read_json::<Value>().map_err(|error| error.to_string())?["value"].take();
    if response.status().is_success() { Ok(value) } else { Err(format!("{}: {}", value["error"], value["message"])) }
}
