"""What to install, where a file needs a package of the extra `formats`."""

from importlib.util import find_spec

from eigenlens.core.errors import InputError
from eigenlens.core.messages import message

PACKAGE_OF_MODULE = {"docx": "python-docx"}


def require_packages(*modules: str) -> None:
    if missing := [PACKAGE_OF_MODULE.get(each, each) for each in modules if find_spec(each) is None]:
        problem = message(
            "This kind of file needs the extra eigenlens[formats]. "
            "Install what is missing with: pip install {packages}"
        )
        raise InputError(problem.given(packages=" ".join(missing)))
