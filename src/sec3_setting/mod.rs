//! §3: the setting.
