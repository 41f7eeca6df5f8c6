//! The extension's exception types, and the conversion of the core's errors.

use pyo3::exceptions::{PyKeyboardInterrupt, PyMemoryError, PyValueError};
use pyo3::{PyErr, create_exception};
use topicterms_core::Error;

create_exception!(
    topicterms._core,
    MatrixError,
    PyValueError,
    "A matrix is invalid. The arguments are (kind, model_index, row, column, value). Python \
     formats the message, since it has the topic ids and the terms."
);

create_exception!(
    topicterms._core,
    InvalidStringError,
    PyValueError,
    "A value is missing or is not a valid Unicode string. The argument is its index, or for a \
     token the value itself."
);

create_exception!(
    topicterms._core,
    CorruptFileError,
    PyValueError,
    "A file cannot be parsed. The argument describes the cause."
);

/// Converts the error of a call that has at most one model.
pub fn convert_error(error: Error) -> PyErr {
    convert_model_error(0, error)
}

/// Converts the error of the model at `model_index` among the models of a call.
pub fn convert_model_error(model_index: usize, error: Error) -> PyErr {
    let make_error = |kind, row: usize, column: usize, value: f64| {
        MatrixError::new_err((kind, model_index, row, column, value))
    };
    match error {
        Error::InvalidValue { topic, term, value } => {
            make_error("invalid value", topic, term, value)
        }
        Error::InvalidCount { topic, term, value } => {
            make_error("invalid count", topic, term, value)
        }
        Error::EmptyTopic { topic } => make_error("empty", topic, 0, 0.0),
        Error::Overflow { topic } => make_error("overflow", topic, 0, 0.0),
        Error::Transposed => make_error("transposed", 0, 0, 0.0),
        Error::InvalidArgument(message) => PyValueError::new_err(message),
        Error::OutOfMemory => PyMemoryError::new_err("out of memory"),
        Error::Cancelled => PyKeyboardInterrupt::new_err(()),
    }
}
