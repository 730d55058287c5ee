//! Counts what calls hold, against the server's limits and each client's quota.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tonic::Status;

use crate::auth::Client;
use crate::{Limits, status};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Resource {
    Streams,
    Calls,
    BufferBytes,
    HealthChecks,
}

impl Resource {
    fn name(self) -> &'static str {
        match self {
            Self::Streams => "streams",
            Self::Calls => "calls",
            Self::BufferBytes => "buffer_bytes",
            Self::HealthChecks => "health_checks",
        }
    }

    fn limit(self, limits: &Limits) -> usize {
        match self {
            Self::Streams => limits.max_streams,
            Self::Calls => limits.max_calls,
            Self::BufferBytes => limits.max_buffer_mib.saturating_mul(1 << 20),
            // A watch for each service on every connection.
            Self::HealthChecks => limits.max_connections.saturating_mul(2),
        }
    }
}

/// What each client holds, and under `None` the sum. Nothing held means no entry.
type Accounts = HashMap<(Resource, Option<Arc<str>>), usize>;

pub(crate) struct Ledger {
    limits: Limits,
    accounts: Mutex<Accounts>,
}

/// A share of some limit, given back on drop.
pub struct Reservation {
    ledger: Arc<Ledger>,
    client: Arc<str>,
    resource: Resource,
    amount: usize,
}

impl Ledger {
    pub fn new(limits: Limits) -> Arc<Self> {
        for resource in [Resource::Streams, Resource::Calls, Resource::BufferBytes, Resource::HealthChecks] {
            metrics::gauge!("saidso_limit", "resource" => resource.name())
                .set(resource.limit(&limits) as f64);
            in_use(resource).set(0);
        }
        Arc::new(Self { limits, accounts: Mutex::default() })
    }

    pub fn reserve(
        self: &Arc<Self>,
        client: &Client,
        resource: Resource,
        amount: usize,
    ) -> Result<Reservation, Status> {
        let (name, limit) = (resource.name(), resource.limit(&self.limits));
        let quota =
            limit.saturating_mul(client.quota.unwrap_or(self.limits.client_quota).into()).div_ceil(100);
        if amount > quota {
            let why = format!("the call needs {amount} {name}, and a client may hold {quota}");
            return Err(status::too_large(name, why));
        }
        let keys = [(resource, None), (resource, Some(Arc::clone(&client.name)))];
        let mut accounts = self.accounts();
        let [total, own] = keys.each_ref().map(|key| accounts.get(key).unwrap_or(&0) + amount);
        if total > limit {
            return Err(status::exhausted(name, format!("the server is at its limit of {limit} {name}")));
        }
        if own > quota {
            let why = format!("{} is at its quota of {quota} {name}", client.name);
            return Err(status::exhausted(&format!("client:{}", client.name), why));
        }
        accounts.extend(keys.into_iter().zip([total, own]));
        in_use(resource).increment(amount as f64);
        Ok(Reservation { ledger: Arc::clone(self), client: Arc::clone(&client.name), resource, amount })
    }

    fn accounts(&self) -> MutexGuard<'_, Accounts> {
        self.accounts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        let mut accounts = self.ledger.accounts();
        for key in [(self.resource, None), (self.resource, Some(Arc::clone(&self.client)))] {
            if let Some(held) = accounts.remove(&key).filter(|held| *held > self.amount) {
                accounts.insert(key, held - self.amount);
            }
        }
        in_use(self.resource).decrement(self.amount as f64);
    }
}

fn in_use(resource: Resource) -> metrics::Gauge {
    metrics::gauge!("saidso_in_use", "resource" => resource.name())
}
