//! The YAML comment at the top of a test, as test262's `INTERPRETING.md` describes it.

use yaml_rust2::{Yaml, YamlLoader};

/// Proposals that Pancake does not aim at. The figure is given with and without their tests.
const EXCLUDED_FEATURES: &[&str] = &[
    "await-dictionary",
    "decorators",
    "error-stack-accessor",
    "immutable-arraybuffer",
    "import-bytes",
    "import-defer",
    "import-text",
    "Iterator.prototype.join",
    "ShadowRealm",
    "source-phase-imports",
    "tail-call-optimization",
];

#[derive(Default)]
pub struct Metadata {
    pub flags: Vec<String>,
    pub includes: Vec<String>,
    pub features: Vec<String>,
    pub negative: Option<Negative>,
}

pub struct Negative {
    pub phase: String,
    pub error_type: String,
}

impl Metadata {
    pub fn parse(source: &str) -> Result<Metadata, String> {
        let Some((text, _)) = source.split_once("/*---").and_then(|(_, rest)| rest.split_once("---*/"))
        else {
            return Ok(Metadata::default());
        };
        let documents = YamlLoader::load_from_str(text).map_err(|error| format!("bad metadata: {error}"))?;
        let yaml = documents.first().unwrap_or(&Yaml::Null);
        let string = |yaml: &Yaml| yaml.as_str().map(str::to_owned);
        let list = |name: &str| yaml[name].as_vec().into_iter().flatten().filter_map(string).collect();
        let negative = string(&yaml["negative"]["phase"]).zip(string(&yaml["negative"]["type"]));
        Ok(Metadata {
            flags: list("flags"),
            includes: list("includes"),
            features: list("features"),
            negative: negative.map(|(phase, error_type)| Negative { phase, error_type }),
        })
    }

    pub fn has_flag(&self, name: &str) -> bool {
        self.flags.iter().any(|flag| flag == name)
    }
}

pub fn excluded_feature(features: &[String]) -> Option<&str> {
    features.iter().map(String::as_str).find(|feature| EXCLUDED_FEATURES.contains(feature))
}
