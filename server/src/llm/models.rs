//! Every provider that the config and the environment name.

use std::sync::Arc;
use std::time::Duration;

use ambit_shared::api::{ModelList, ProviderApi, ProviderInfo, TESTER_MODEL};
use anyhow::anyhow;
use futures::FutureExt;
use futures::future::{join_all, select_ok};
use parking_lot::RwLock;

use super::endpoint::Endpoint;
use super::environment::{self, HOSTED};
use super::provider::Provider;
use super::{ErrorKind, Model, ModelError};
use crate::config::{ApiKey, Config, ConfigFile, ModelConfig, ProviderConfig};

/// How long one provider's listing may hold up the others'.
const PATIENCE: Duration = Duration::from_secs(2);

pub struct Models {
    file: ConfigFile,
    current: RwLock<Arc<Providers>>,
}

struct Providers {
    /// The config's by name, then the environment's.
    all: Vec<Arc<Provider>>,
    default_model: Option<String>,
}

impl Models {
    /// Contacts nobody.
    pub fn load(file: &ConfigFile, config: &Config) -> anyhow::Result<Self> {
        Ok(Self { file: file.clone(), current: RwLock::new(Arc::new(Providers::load(file, config)?)) })
    }

    /// Takes up a change to the config. Replies that are under way end on the providers that they began on.
    pub fn reload(&self) -> anyhow::Result<()> {
        let mut current = self.current.write();
        *current = Arc::new(Providers::load(&self.file, &self.file.load()?)?);
        Ok(())
    }

    /// A provider whose config names no models is taken to have any, so this needs no listing.
    pub async fn find(&self, id: &str) -> Option<Arc<Model>> {
        self.current().find(id)
    }

    /// `default_model`, else the first model that can be found, else the preset tester.
    pub async fn default_model(&self) -> Result<Arc<Model>, ModelError> {
        let providers = self.current();
        if let Some(model) = providers.default_without_asking() {
            return Ok(model);
        }
        let first_listed = providers.all.iter().map(|provider| {
            async move {
                let names = provider.model_names().await?;
                let none = || provider.endpoint.fatal("lists no models. Install one there, or name one in the config.");
                Ok(Model::at(provider, ModelConfig::named(names.first().ok_or_else(none)?)))
            }
            .boxed()
        });
        select_ok(first_listed).await.map(|(model, _)| model)
    }

    pub async fn list(&self) -> ModelList {
        let providers = self.current();
        let listings = providers.all.iter().map(|provider| tokio::time::timeout(PATIENCE, provider.model_names()));
        let (mut models, mut infos) = (Vec::new(), Vec::new());
        for (provider, listing) in providers.all.iter().zip(join_all(listings).await) {
            let Endpoint { name, api, key, .. } = &provider.endpoint;
            let slow = |_| Err(provider.endpoint.fatal("has not listed its models yet. Look again in a moment."));
            let listing = listing.unwrap_or_else(slow);
            models.extend(listing.iter().flatten().map(|model| format!("{name}/{model}")));
            infos.push(ProviderInfo {
                name: name.clone(),
                api: *api,
                base_url: provider.config.base_url.clone(),
                has_key: key.is_some(),
                error: listing.err().map(|error| error.message),
            });
        }
        let default_model = providers.default_without_asking().map(|model| model.id().to_owned());
        let default_model = default_model.or_else(|| models.first().cloned()).unwrap_or_default();
        if !default_model.is_empty() && !models.contains(&default_model) {
            models.insert(0, default_model.clone());
        }
        ModelList { models, default_model, providers: infos }
    }

    /// Lists the models of an endpoint that need not be saved. With no `key`, a provider that is already at that
    /// very base URL lends its own.
    pub async fn test(&self, api: ProviderApi, base_url: &str, key: Option<ApiKey>) -> Result<Vec<String>, ModelError> {
        let endpoint = Endpoint::new("", &ProviderConfig::new(api, base_url));
        let mut endpoint = endpoint.map_err(|message| ModelError { kind: ErrorKind::Fatal, message })?;
        endpoint.key = key.or_else(|| {
            let providers = self.current();
            providers.all.iter().find(|provider| provider.endpoint.root == endpoint.root)?.endpoint.key.clone()
        });
        endpoint.check_key().await?;
        let mut names: Vec<_> = endpoint.list().await?.into_iter().map(|model| model.name).collect();
        let first_choice = environment::first_choice(|url| endpoint.is_at(url));
        names.sort_by_key(|name| Some(name.as_str()) != first_choice);
        Ok(names)
    }

    fn current(&self) -> Arc<Providers> {
        self.current.read().clone()
    }
}

impl Providers {
    fn load(file: &ConfigFile, config: &Config) -> anyhow::Result<Self> {
        let mut implied = Vec::new();
        for hosted in &HOSTED {
            // A variable that the config gives to one endpoint holds that endpoint's key, and goes to no other.
            let claimed = config.providers.values().any(|p| p.api_key_env.as_deref() == Some(hosted.key_variable));
            if let Some(config) = hosted.config()?.filter(|_| !claimed) {
                implied.push((endpoint(hosted.name, &config)?, config));
            }
        }
        let stored = file.keys()?;
        let mut all = Vec::new();
        for (name, config) in &config.providers {
            let mut endpoint = endpoint(name, config)?;
            if let (None, Some(key)) = (&endpoint.key, stored.get(name, &config.base_url)) {
                (endpoint.key, endpoint.key_variable) = (Some(key.clone()), None);
            }
            let twin = implied.iter().map(|(twin, _)| twin).find(|twin| twin.root == endpoint.root);
            if let (None, None, Some(twin)) = (&endpoint.key, &endpoint.key_variable, twin) {
                (endpoint.key, endpoint.key_variable) = (twin.key.clone(), twin.key_variable.clone());
            }
            all.push(Provider::new(endpoint, config.clone()));
        }
        implied.retain(|(endpoint, _)| !config.providers.contains_key(&endpoint.name));
        all.extend(implied.into_iter().map(|(endpoint, config)| Provider::new(endpoint, config)));

        let providers = Self { all, default_model: config.default_model.clone() };
        match config.default_model.as_deref().filter(|id| *id != TESTER_MODEL).and_then(|id| id.split_once('/')) {
            Some((name, _)) if providers.named(name).is_none() => {
                let hosted = HOSTED.iter().find(|hosted| hosted.name == name);
                let or_set = hosted.map_or_default(|hosted| format!(", or set {}", hosted.key_variable));
                let path = file.path().display();
                Err(anyhow!("fix {path}: default_model names an unknown provider; add [providers.{name}]{or_set}"))
            }
            _ => Ok(providers),
        }
    }

    fn named(&self, name: &str) -> Option<&Arc<Provider>> {
        self.all.iter().find(|provider| provider.endpoint.name == name)
    }

    fn find(&self, id: &str) -> Option<Arc<Model>> {
        if id == TESTER_MODEL {
            return Some(Model::tester());
        }
        let (provider, name) = id.split_once('/')?;
        let provider = self.named(provider)?;
        let open = provider.config.models.is_empty() || self.default_model.as_deref() == Some(id);
        let configured = provider.config.models.iter().find(|model| model.id == name).cloned();
        let model = configured.or_else(|| open.then(|| ModelConfig::named(name)))?;
        model.check().is_ok().then(|| Model::at(provider, model))
    }

    fn default_without_asking(&self) -> Option<Arc<Model>> {
        if let Some(id) = &self.default_model {
            return self.find(id);
        }
        let Some(provider) = self.all.first() else { return Some(Model::tester()) };
        let hosted = || environment::first_choice(|url| provider.endpoint.is_at(url)).map(ModelConfig::named);
        Some(Model::at(provider, provider.config.models.first().cloned().or_else(hosted)?))
    }
}

/// With the key from its `api_key_env`, if that is set.
fn endpoint(name: &str, config: &ProviderConfig) -> anyhow::Result<Endpoint> {
    let mut endpoint = Endpoint::new(name, config).map_err(|why| anyhow!("provider {name}: {why}"))?;
    if let Some(variable) = &config.api_key_env {
        endpoint.key = environment::key(variable)?;
    }
    Ok(endpoint)
}
