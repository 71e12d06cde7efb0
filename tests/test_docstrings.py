"""Every public class and function explains itself, and so does every setting."""

import functools
import importlib
import inspect
import pkgutil

import netduel
from netduel.settings import Settings


def public_members():
    for found in pkgutil.walk_packages(netduel.__path__, "netduel."):
        if found.name.startswith(("netduel._", "netduel.templates")):
            continue
        module = importlib.import_module(found.name)
        for name, member in vars(module).items():
            is_code = inspect.isclass(member) or inspect.isfunction(inspect.unwrap(member))
            if is_code and member.__module__ == found.name and not name.startswith("_"):
                yield f"{found.name}:{name}", member


def lacks_docstring(kind, name):
    """A method may keep the docstring of the one that it overrides."""
    versions = (vars(base)[name] for base in kind.__mro__ if name in vars(base))
    return not any(getattr(own, "__func__", own).__doc__ for own in versions)


def test_every_public_class_and_function_has_a_docstring():
    missing, methods = [], (property, functools.cached_property, classmethod, staticmethod)
    for name, member in public_members():
        if not inspect.isclass(member):
            missing += [name] * (not member.__doc__)
            continue
        # A dataclass makes one up from its signature.
        missing += [name] * (not member.__doc__ or member.__doc__.startswith(f"{member.__name__}("))
        for method, own in vars(member).items():
            is_method = isinstance(own, methods) or (
                inspect.isfunction(own) and own.__name__ == method
            )
            if is_method and not method.startswith("_"):
                missing += [f"{name}.{method}"] * lacks_docstring(member, method)
    assert not missing, "\n".join(missing)


def test_every_setting_has_a_help_text():
    kinds = [own for _, own in public_members() if inspect.isclass(own)]
    kinds += [own for kind in kinds for own in vars(kind).values() if inspect.isclass(own)]
    missing = {
        f"{kind.__module__}:{kind.__qualname__}.{name}"
        for kind in kinds
        if issubclass(kind, Settings)
        for name, field in kind.model_fields.items()
        if not field.description
    }
    assert not missing, "\n".join(sorted(missing))
