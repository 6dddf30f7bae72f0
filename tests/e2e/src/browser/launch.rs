//! Starting a headless browser that can reach nothing but loopback.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread;

use serde_json::{Value, json};

use super::{Engine, OTHER_HOST, Options};

/// A WebDriver program that is listening, and what to ask it for.
pub struct Driver {
    pub process: Child,
    pub port: u16,
    pub capabilities: Value,
}

/// The pixi environment that holds Firefox.
pub fn environment() -> PathBuf {
    crate::in_checkout(".pixi/envs/browser").canonicalize().expect("`./run test` installs the browser")
}

pub fn start(options: &Options, home: &Path) -> Driver {
    let (mut command, mut capabilities) = match options.engine {
        Engine::Firefox => firefox(options, home),
        Engine::Chromium => chromium(options, home),
    };
    let proxy = format!("127.0.0.1:{}", dead_end());
    capabilities["proxy"] =
        json!({"proxyType": "manual", "httpProxy": proxy, "sslProxy": proxy, "noProxy": [OTHER_HOST]});
    capabilities["webSocketUrl"] = true.into();
    capabilities["timeouts"] = json!({"script": 900_000});
    command.arg("--port=0").env("HOME", home).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut process = command.spawn().unwrap_or_else(|error| panic!("{command:?} did not start: {error}"));
    let mut lines = BufReader::new(process.stdout.take().expect("it is piped")).lines().map_while(Result::ok);
    let port = lines.find_map(|line| announced_port(&line)).expect("the driver names its port");
    thread::spawn(move || lines.count());
    Driver { process, port, capabilities }
}

/// From `Listening on 127.0.0.1:PORT` or `… started successfully on port PORT.`
fn announced_port(line: &str) -> Option<u16> {
    line.trim_end_matches('.').rsplit([':', ' ']).next()?.parse().ok().filter(|&port| port != 0)
}

/// The port of a proxy that hangs up on everyone. Browsers go round a proxy for loopback alone.
fn dead_end() -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").expect("loopback has a free port");
    let port = listener.local_addr().expect("it is bound").port();
    thread::spawn(move || listener.incoming().count());
    port
}

fn firefox(options: &Options, home: &Path) -> (Command, Value) {
    let root = environment();
    let fonts =
        format!("<fontconfig><dir>{}/fonts</dir><cachedir>{}</cachedir></fontconfig>", root.display(), home.display());
    std::fs::write(home.join("fonts.conf"), fonts).expect("the folder is ours");
    let mut command = Command::new(root.join("bin/geckodriver"));
    command
        .args(["--websocket-port=0", "--profile-root"])
        .arg(home)
        .env("LD_LIBRARY_PATH", root.join("lib"))
        .env("XDG_DATA_DIRS", root.join("share"))
        .env("FONTCONFIG_FILE", home.join("fonts.conf"))
        .env("__EGL_VENDOR_LIBRARY_DIRS", root.join("share/glvnd/egl_vendor.d"))
        .envs([("MOZ_WEBGL_FORCE_EGL", "1"), ("EGL_PLATFORM", "surfaceless")]);
    let preferences = json!({
        "webgl.force-enabled": options.webgl,
        "webgl.disabled": !options.webgl,
        "media.autoplay.default": 0,
        "security.sandbox.content.read_path_whitelist": format!("{}/", root.display()),
        "layout.css.prefers-color-scheme.content-override": u8::from(!options.dark),
        "browser.download.folderList": 2,
        "browser.download.dir": home.join("downloads"),
        "network.dns.localDomains": OTHER_HOST,
        "network.dns.disablePrefetch": true,
        "network.proxy.failover_direct": false,
        "network.proxy.allow_bypass": false,
        "network.trr.mode": 5,
        "network.captive-portal-service.enabled": false,
        "network.connectivity-service.enabled": false,
        "app.update.disabledForTesting": true,
        "datareporting.policy.dataSubmissionEnabled": false,
        "toolkit.telemetry.enabled": false,
        "dom.ipc.processPrelaunch.enabled": false,
    });
    let firefox = json!({"binary": root.join("bin/FirefoxApp/firefox"), "args": ["-headless"], "prefs": preferences});
    (command, json!({"moz:firefoxOptions": firefox}))
}

/// The `chromedriver` on the path, with the Chromium that it finds.
fn chromium(options: &Options, home: &Path) -> (Command, Value) {
    let resolver = format!("--host-resolver-rules=MAP {OTHER_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
    let profile = format!("--user-data-dir={}", home.join("profile").display());
    let mut arguments = vec![
        "--headless",
        "--use-angle=swiftshader",
        "--enable-unsafe-swiftshader",
        "--autoplay-policy=no-user-gesture-required",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-quic",
        "--disable-sync",
        "--no-first-run",
        // For the benchmark's readings of memory.
        "--enable-precise-memory-info",
        "--js-flags=--expose-gc",
        &resolver,
        &profile,
    ];
    let is_root = home.metadata().is_ok_and(|ours| ours.uid() == 0);
    let optional =
        [(is_root, "--no-sandbox"), (options.dark, "--force-dark-mode"), (!options.webgl, "--disable-3d-apis")];
    arguments.extend(optional.into_iter().filter_map(|(wanted, argument)| wanted.then_some(argument)));
    let preferences = json!({"download.default_directory": home.join("downloads")});
    (Command::new("chromedriver"), json!({"goog:chromeOptions": {"args": arguments, "prefs": preferences}}))
}
