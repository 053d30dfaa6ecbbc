import os
import secrets

SECRET_KEY = secrets.token_hex(32)
SQLALCHEMY_DATABASE_URI = f"sqlite:///{os.environ['SUPERSET_HOME']}/superset.db"
FEATURE_FLAGS = {"ENABLE_TEMPLATE_PROCESSING": True}
# Signing in need not be slow here.
FAB_PASSWORD_HASH_METHOD = "pbkdf2:sha256:1"
