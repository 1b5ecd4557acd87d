//! Dependencies: how they are listed, and under which names they are imported.

/// The usual lists, each with whether it is only for development.
#[rustfmt::skip]
pub(crate) const REQUIREMENTS: &[(&str, bool)] = &[
    ("requirements.txt", false), ("requirements.in", false), ("requirements/base.txt", false),
    ("requirements/common.txt", false), ("requirements/prod.txt", false), ("requirements/production.txt", false),
    ("requirements-dev.txt", true), ("requirements_dev.txt", true), ("dev-requirements.txt", true),
    ("requirements-test.txt", true), ("test-requirements.txt", true), ("requirements/dev.txt", true),
    ("requirements/local.txt", true), ("requirements/test.txt", true),
];

/// The common distributions whose import name does not follow from their own.
#[rustfmt::skip]
const IMPORT_NAMES: &[(&str, &str)] = &[
    ("attrs", "attr"), ("beautifulsoup4", "bs4"), ("django_cors_headers", "corsheaders"),
    ("django_environ", "environ"), ("django_filter", "django_filters"), ("djangorestframework", "rest_framework"),
    ("dnspython", "dns"), ("gitpython", "git"), ("grpcio", "grpc"), ("markdown_it_py", "markdown_it"),
    ("mysqlclient", "MySQLdb"), ("opencv_python", "cv2"), ("pillow", "PIL"), ("protobuf", "google"),
    ("psycopg2_binary", "psycopg2"), ("pycryptodome", "Crypto"), ("pyjwt", "jwt"), ("pyopenssl", "OpenSSL"),
    ("pyserial", "serial"), ("pyyaml", "yaml"), ("pyzmq", "zmq"), ("scikit_image", "skimage"),
    ("scikit_learn", "sklearn"),
];

/// The name under which a distribution is most likely imported.
pub(crate) fn import_name(distribution: &str) -> String {
    let name = normalized(distribution);
    match IMPORT_NAMES.iter().find(|(known, _)| *known == name) {
        Some((_, module)) => (*module).to_owned(),
        None if name.starts_with("google_") => "google".to_owned(),
        None => name.strip_prefix("python_").unwrap_or(&name).to_owned(),
    }
}

/// The distribution that a requirement such as `Flask[async] >= 3` names.
pub(super) fn required(requirement: &str) -> Option<String> {
    let requirement = requirement.trim();
    let end = requirement
        .find(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c))
        .unwrap_or(requirement.len());
    let is_name =
        requirement.starts_with(char::is_alphanumeric) && !requirement[end..].starts_with([':', '+', '/']);
    is_name.then(|| normalized(&requirement[..end]))
}

pub(super) fn normalized(distribution: &str) -> String {
    distribution.to_lowercase().replace(['-', '.'], "_")
}
