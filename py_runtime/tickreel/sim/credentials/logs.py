"""Tickreel's loggers, which blank credentials in messages and tracebacks."""

import logging

from tickreel.sim.credentials import blank


def logger_named(name: str) -> logging.Logger:
    logger = logging.getLogger(name)
    logger.addFilter(_blank_record)
    return logger


def _blank_record(record: logging.LogRecord) -> bool:
    text = record.getMessage()
    if record.exc_info:
        text += "\n" + logging.Formatter().formatException(record.exc_info)
    if (blanked := blank(text)) != text:
        record.msg, record.args, record.exc_info = blanked, (), None
    return True
