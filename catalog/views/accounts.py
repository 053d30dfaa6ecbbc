"""Signing in by a one-time link, being locked out, and setting a password."""

from django.conf import settings
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.encoding import iri_to_uri
from django.utils.http import MAX_URL_REDIRECT_LENGTH, url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from catalog.admin import accounts, audit


def _next_page(wanted: str) -> str:
    """Django refuses a long address, as the explorer's can be, so the query is not checked."""
    path = wanted.partition("?")[0]
    is_ours = path.startswith("/") and url_has_allowed_host_and_scheme(path, None)
    return wanted if is_ours and len(iri_to_uri(wanted)) <= MAX_URL_REDIRECT_LENGTH else "/"


class SignIn(LoginView):
    template_name = "sign_in.html"

    def get_redirect_url(self, request: HttpRequest | None = None) -> str:
        wanted = self.request.POST.get("next", self.request.GET.get("next", ""))
        return super().get_redirect_url() or _next_page(wanted)


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def sign_in_by_link(request: HttpRequest, user_id: int, signature: str) -> HttpResponse:
    """A button spends the link, because chat previews and mail scanners open links too."""
    opened = accounts.user_of_link(user_id, signature, accounts.OpenedLinkSigner)
    user = opened or accounts.user_of_link(user_id, signature)
    page, is_theirs = _next_page(request.GET.get("next", "")), request.user.pk == user_id
    if user is None:
        return redirect(page) if is_theirs else render(request, "sign_in_link.html", status=410)
    sets_password = "set-password" in request.GET
    if request.method != "POST" and not opened and not is_theirs:
        other = request.user.get_username()
        context = {"name": user.username, "other": other, "sets_password": sets_password}
        return render(request, "confirm_sign_in.html", context)
    login(request, user, "django.contrib.auth.backends.ModelBackend")
    return redirect("/account/password" if sets_password else page)


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Signing in changes the CSRF token, so forms that are open in other tabs fail the check."""
    name, page = request.user.get_username(), _next_page(request.get_full_path())
    link = request.resolver_match.kwargs if request.resolver_match else {}
    if name and link.get("user_id") == request.user.pk:
        return redirect(page)
    if name and request.path == settings.LOGIN_URL and request.POST.get("username") == name:
        return redirect(_next_page(request.POST.get("next", "")))
    again = "/" if request.path == "/sign-out" else page
    return render(request, "stale_form.html", {"name": name, "again": again}, status=403)


def locked_out(request: HttpRequest, *_: object, **__: object) -> HttpResponse:
    seconds = int(settings.AXES_COOLOFF_TIME.total_seconds())
    name = request.POST.get("username", "")
    if User.objects.filter(username=name).exists():
        audit.note_once("lock out", name, within=settings.AXES_COOLOFF_TIME)
    message = f"Too many failed sign-ins. Try again in {seconds // 60} minutes."
    form = {"errors": {"": [message]}, "username": {"value": name}}
    context = {"form": form, "next": request.POST.get("next", "")}
    response = render(request, "sign_in.html", context, status=429)
    response["Retry-After"] = str(seconds)
    return response


@require_http_methods(["GET", "POST"])
@login_required
def password(request: HttpRequest) -> HttpResponse:
    user = request.user
    assert isinstance(user, User)
    kind = PasswordChangeForm if user.has_usable_password() else SetPasswordForm
    form = kind(user, request.POST if request.method == "POST" else None)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        return redirect("/")
    return render(request, "set_password.html", {"form": form})
