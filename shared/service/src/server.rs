//! The life of a server: check, bind, warm up, serve, drain.

use std::net::{Ipv4Addr, SocketAddr};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};
use tokio::net::{TcpListener, TcpSocket};
use tokio::runtime::Builder;
use tokio_util::sync::CancellationToken;

use crate::admin::{self, Health};
use crate::auth::Tokens;
use crate::call::Gate;
use crate::listener::{self, Policy};
use crate::telemetry::Telemetry;
use crate::web::Front;
use crate::{App, Context, ServerArgs, tls};

/// Room for every stream of a replica that has just stopped to reconnect at once.
const ACCEPT_BACKLOG: u32 = 4096;

/// A program's name in telemetry, and its default ports.
#[derive(Clone, Copy, Debug)]
pub struct Program {
    name: &'static str,
    port: u16,
    admin_port: u16,
}

pub const VERIFIER: Program = Program { name: "verifier-svc", port: 50051, admin_port: 9051 };
pub const PREDICTOR: Program = Program { name: "predictor-svc", port: 50052, admin_port: 9052 };
pub const BOTH: Program = Program { name: "saidso", ..VERIFIER };

/// [`serve`], as the whole of a `main`.
pub fn run(
    program: Program,
    args: ServerArgs,
    mount: impl FnOnce(App) -> Result<App> + Send + 'static,
) -> ExitCode {
    match serve(program, args, mount) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// Serves until SIGTERM or SIGINT. `mount` may block; the server is not ready until it returns.
pub fn serve(
    program: Program,
    args: ServerArgs,
    mount: impl FnOnce(App) -> Result<App> + Send + 'static,
) -> Result<()> {
    let address = args.listen.unwrap_or((Ipv4Addr::LOCALHOST, program.port).into());
    let admin_address = args.admin_listen.unwrap_or((Ipv4Addr::LOCALHOST, program.admin_port).into());
    ensure!(
        address.ip().is_loopback() || args.security.authenticates(),
        "refusing to serve {address} without authentication: give --token-file or --tls-client-ca, \
         or --mesh-authenticates if a service mesh authenticates every caller"
    );
    // Each connection takes a file descriptor, and the usual soft limit is only 1,024.
    rlimit::increase_nofile_limit(u64::MAX).context("cannot raise the limit on open files")?;

    let calls = Builder::new_multi_thread().thread_name("calls").enable_all().build()?;
    // Probes get a thread of their own, so that they never queue behind calls.
    let probes = Builder::new_multi_thread().thread_name("admin").worker_threads(1).enable_all().build()?;
    let telemetry = probes.block_on(async { Telemetry::install(program.name, &args) })?;
    let listener = calls.block_on(bind(address, "--listen"))?;
    let admin_listener = probes.block_on(bind(admin_address, "--admin-listen"))?;
    tracing::info!(address = %listener.local_addr()?, admin = %admin_listener.local_addr()?, "starting");
    let health = probes.block_on(Health::starting());
    probes.spawn(admin::serve(admin_listener, health.clone(), telemetry.metrics.clone()));

    let served = calls.block_on(serve_calls(listener, args, health, mount));
    // Whatever is still running has missed the deadline.
    calls.shutdown_background();
    drop(telemetry);
    served
}

async fn serve_calls(
    listener: TcpListener,
    args: ServerArgs,
    health: Health,
    mount: impl FnOnce(App) -> Result<App> + Send + 'static,
) -> Result<()> {
    let mut stop = std::pin::pin!(stop_signal()?);
    let (address, limits) = (listener.local_addr()?, args.limits);
    let tokens = args.security.token_file.clone().map(Tokens::watch).transpose()?;
    let policy = Policy {
        port: "grpc",
        tls: tls::acceptor(&args.security)?,
        max_connections: limits.max_connections,
        // Past our own limits, so that a client gets a refusal and does not queue calls unseen.
        max_calls_per_connection: u32::try_from(2 * (limits.max_streams + limits.max_calls) + 100)
            .unwrap_or(u32::MAX),
        age: args.connection_age,
        grace: args.connection_grace,
        drain_timeout: args.drain_timeout,
    };
    if tokens.is_some() && policy.tls.is_none() && !address.ip().is_loopback() {
        tracing::warn!("tokens and audio cross the network unencrypted: give --tls-cert and --tls-key");
    }

    let app = tokio::select! {
        app = tokio::task::spawn_blocking(move || mount(App::new(Context::new(limits)))) => app??,
        () = &mut stop => return Ok(()),
    };
    let App { routes, services, pages, when_ready, .. } = app.grpc(health.service()).with_reflection()?;
    let gate = Gate::new(routes, tokens, limits)?;
    let front = Arc::new(Front { gate, pages, loopback_names_only: !args.security.authenticates() });
    let draining = CancellationToken::new();
    let handler = move |request, peer| Arc::clone(&front).handle(request, peer);
    let serving = tokio::spawn(listener::serve(listener, policy, draining.clone(), handler));
    health.set_ready(true, &services).await;
    tracing::info!(%address, "ready");

    let hook = tokio::task::spawn_blocking(move || when_ready.map_or(Ok(()), |hook| hook(address)));
    tokio::select! {
        Ok(Err(error)) = hook => return Err(error),
        () = &mut stop => {}
    }
    tracing::info!("draining");
    health.set_ready(false, &services).await;
    tokio::time::sleep(args.drain_delay).await;
    draining.cancel();
    serving.await?;
    tracing::info!("stopped");
    Ok(())
}

async fn bind(address: SocketAddr, flag: &str) -> Result<TcpListener> {
    let listen = || {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        // On Windows this option would let another process take over the port.
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(address)?;
        socket.listen(ACCEPT_BACKLOG)
    };
    listen().with_context(|| format!("cannot listen on {address} (choose another address with {flag})"))
}

#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}
