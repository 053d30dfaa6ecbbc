import django.db.models.deletion
import django.db.models.functions.text
from django.conf import settings
from django.db import migrations, models

import catalog.models.base


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="AuditEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField(auto_now_add=True)),
                ("actor", models.TextField(null=True)),
                ("action", models.TextField()),
                ("detail", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Document",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.TextField()),
                ("body", models.BinaryField()),
                ("column_count", models.IntegerField(default=0)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("digest",), name="document_digest")
                ],
            },
        ),
        migrations.CreateModel(
            name="Column",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "document",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="columns",
                        to="catalog.document",
                    ),
                ),
                ("name", models.TextField()),
                ("lookup", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Grant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uid", models.TextField(default=catalog.models.base.new_uid)),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="grants",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "group",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="grants",
                        to="auth.group",
                    ),
                ),
                (
                    "privilege",
                    models.TextField(
                        choices=[
                            ("BROWSE", "Browse"),
                            ("SELECT", "Select"),
                            ("MODIFY", "Modify"),
                            ("SUPER", "Super"),
                        ]
                    ),
                ),
                (
                    "level",
                    models.TextField(
                        choices=[
                            ("source", "Source"),
                            ("catalog", "Catalog"),
                            ("schema", "Schema"),
                            ("dataset", "Dataset"),
                            ("workspace", "Workspace"),
                            ("everything", "Everything"),
                        ]
                    ),
                ),
                ("object_id", models.BigIntegerField()),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("uid",), name="grant_uid"),
                    models.UniqueConstraint(
                        fields=("user", "privilege", "level", "object_id"), name="user_grant_once"
                    ),
                    models.UniqueConstraint(
                        fields=("group", "privilege", "level", "object_id"), name="group_grant_once"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="LinkUpload",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uid", models.TextField(default=catalog.models.base.new_uid)),
                (
                    "owner",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("filename", models.TextField()),
                ("name", models.TextField()),
                ("create_missing", models.BooleanField()),
                ("problem_count", models.IntegerField()),
                ("body", models.BinaryField()),
                ("created", models.BigIntegerField(default=catalog.models.base.now)),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("uid",), name="linkupload_uid")],
            },
        ),
        migrations.CreateModel(
            name="Profile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="profile",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("preferences", models.JSONField(default=dict)),
                ("is_service", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Report",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.TextField()),
                ("body", models.BinaryField()),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("digest",), name="report_digest")],
            },
        ),
        migrations.CreateModel(
            name="Source",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uid", models.TextField(default=catalog.models.base.new_uid)),
                ("name", models.TextField()),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("uid",), name="source_uid"),
                    models.UniqueConstraint(fields=("name",), name="source_name"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Catalog",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uid", models.TextField(default=catalog.models.base.new_uid)),
                ("name", models.TextField()),
                ("key", models.TextField()),
                ("declared", models.BooleanField(default=False)),
                (
                    "source",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="catalogs",
                        to="catalog.source",
                    ),
                ),
                ("external", models.BooleanField(default=False)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("uid",), name="catalog_uid"),
                    models.UniqueConstraint(fields=("source", "key"), name="catalog_key"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Merge",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uid", models.TextField(default=catalog.models.base.new_uid)),
                (
                    "source",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.source",
                    ),
                ),
                (
                    "into",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.source",
                    ),
                ),
                ("author", models.TextField(null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("uid",), name="merge_uid"),
                    models.UniqueConstraint(fields=("source",), name="merge_once"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Schema",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uid", models.TextField(default=catalog.models.base.new_uid)),
                ("name", models.TextField()),
                ("key", models.TextField()),
                ("declared", models.BooleanField(default=False)),
                (
                    "catalog",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="schemas",
                        to="catalog.catalog",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("uid",), name="schema_uid"),
                    models.UniqueConstraint(fields=("catalog", "key"), name="schema_key"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Assignment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uid", models.TextField(default=catalog.models.base.new_uid)),
                (
                    "reference",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="assignments",
                        to="catalog.source",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.source",
                    ),
                ),
                (
                    "catalog",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.catalog",
                    ),
                ),
                (
                    "schema",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.schema",
                    ),
                ),
                ("ignore_case", models.BooleanField()),
                ("author", models.TextField(null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("uid",), name="assignment_uid")],
            },
        ),
        migrations.CreateModel(
            name="Dataset",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uid", models.TextField(default=catalog.models.base.new_uid)),
                (
                    "source",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.source",
                    ),
                ),
                ("key", models.TextField()),
                ("reported_name", models.TextField()),
                ("lookup", models.TextField()),
                (
                    "merged_into",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="other_names",
                        to="catalog.dataset",
                    ),
                ),
                (
                    "follows",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="followers",
                        to="catalog.dataset",
                    ),
                ),
                ("role", models.TextField(choices=[("same", "Same"), ("part", "Part")], null=True)),
                ("edited_description", models.TextField(null=True)),
                (
                    "schema",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="datasets",
                        to="catalog.schema",
                    ),
                ),
                ("name", models.TextField()),
                ("label", models.TextField()),
                ("kind", models.TextField()),
                ("format", models.TextField(null=True)),
                ("location", models.TextField(null=True)),
                ("listed", models.BooleanField()),
            ],
            options={
                "indexes": [
                    models.Index(fields=["lookup"], name="dataset_lookup"),
                    models.Index(
                        django.db.models.functions.text.Lower("label"), name="dataset_label"
                    ),
                    models.Index(
                        fields=["schema", "listed", "merged_into", "lookup"], name="dataset_schema"
                    ),
                    models.Index(
                        condition=models.Q(("merged_into__isnull", False)),
                        fields=["merged_into"],
                        name="dataset_merged",
                    ),
                    models.Index(
                        condition=models.Q(("follows__isnull", False)),
                        fields=["follows"],
                        name="dataset_follows",
                    ),
                    models.Index(
                        condition=models.Q(("location__isnull", False)),
                        fields=["location"],
                        name="dataset_location",
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("uid",), name="dataset_uid"),
                    models.UniqueConstraint(fields=("source", "key"), name="dataset_key"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Absence",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("valid_from", models.BigIntegerField()),
                ("valid_to", models.BigIntegerField()),
                (
                    "dataset",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="absences",
                        to="catalog.dataset",
                    ),
                ),
                (
                    "moved_to",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.dataset",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["dataset", "valid_to"], name="absence_dataset"),
                    models.Index(fields=["moved_to", "valid_to"], name="absence_moved"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Alias",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uid", models.TextField(default=catalog.models.base.new_uid)),
                (
                    "first",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.dataset",
                    ),
                ),
                (
                    "second",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.dataset",
                    ),
                ),
                ("removed", models.BooleanField(default=False)),
            ],
            options={
                "indexes": [models.Index(fields=["second"], name="alias_second")],
                "constraints": [
                    models.UniqueConstraint(fields=("uid",), name="alias_uid"),
                    models.UniqueConstraint(fields=("first", "second"), name="alias_ends"),
                ],
            },
        ),
        migrations.CreateModel(
            name="ColumnTag",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("tag", models.TextField()),
                (
                    "dataset",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.dataset",
                    ),
                ),
                ("column", models.TextField()),
                ("author", models.TextField()),
                ("created", models.BigIntegerField(default=catalog.models.base.now)),
            ],
            options={
                "indexes": [models.Index(fields=["dataset"], name="column_tag_dataset")],
            },
        ),
        migrations.CreateModel(
            name="TagStop",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("tag", models.TextField()),
                (
                    "dataset",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.dataset",
                    ),
                ),
                ("column", models.TextField()),
                ("author", models.TextField()),
                ("created", models.BigIntegerField(default=catalog.models.base.now)),
                (
                    "source",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.dataset",
                    ),
                ),
                ("source_column", models.TextField()),
                ("was_marked", models.BooleanField()),
                ("reason", models.TextField()),
            ],
            options={
                "indexes": [
                    models.Index(fields=["dataset"], name="tag_stop_dataset"),
                    models.Index(fields=["source"], name="tag_stop_source"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Trait",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("valid_from", models.BigIntegerField()),
                ("valid_to", models.BigIntegerField()),
                (
                    "dataset",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="traits",
                        to="catalog.dataset",
                    ),
                ),
                ("key", models.TextField()),
                (
                    "document",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="traits",
                        to="catalog.document",
                    ),
                ),
                ("declared", models.BooleanField()),
            ],
            options={
                "indexes": [
                    models.Index(fields=["dataset", "valid_to"], name="trait_dataset"),
                    models.Index(fields=["document", "valid_to"], name="trait_document"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Workspace",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uid", models.TextField(default=catalog.models.base.new_uid)),
                ("name", models.TextField()),
                ("captured", models.BigIntegerField(null=True)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("uid",), name="workspace_uid"),
                    models.UniqueConstraint(fields=("name",), name="workspace_name"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Compute",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uid", models.TextField(default=catalog.models.base.new_uid)),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="computes",
                        to="catalog.workspace",
                    ),
                ),
                ("name", models.TextField()),
                ("spark_conf", models.JSONField(default=dict)),
                ("created", models.BigIntegerField(default=catalog.models.base.now)),
                ("last_event", models.BigIntegerField(null=True)),
                ("turned_away", models.BigIntegerField(default=0)),
                ("last_turned_away", models.BigIntegerField(null=True)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("uid",), name="compute_uid"),
                    models.UniqueConstraint(fields=("name", "workspace"), name="compute_name"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Process",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uid", models.TextField(default=catalog.models.base.new_uid)),
                (
                    "workspace",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="processes",
                        to="catalog.workspace",
                    ),
                ),
                ("name", models.TextField()),
                ("type", models.TextField()),
                (
                    "parent",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="tasks",
                        to="catalog.process",
                    ),
                ),
                ("traits", models.JSONField(default=dict)),
                ("edited_description", models.TextField(null=True)),
            ],
            options={
                "indexes": [models.Index(fields=["parent"], name="process_parent")],
                "constraints": [
                    models.UniqueConstraint(fields=("uid",), name="process_uid"),
                    models.UniqueConstraint(fields=("name", "workspace"), name="process_name"),
                ],
            },
        ),
        migrations.CreateModel(
            name="LinkFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uid", models.TextField(default=catalog.models.base.new_uid)),
                ("name", models.TextField()),
                (
                    "process",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.process",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.source",
                    ),
                ),
                ("digest", models.TextField()),
                ("contents", models.BinaryField()),
                ("link_count", models.IntegerField()),
                ("object_count", models.IntegerField()),
                ("imported", models.BigIntegerField()),
                (
                    "owner",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("removed", models.BooleanField(default=False)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("uid",), name="linkfile_uid"),
                    models.UniqueConstraint(fields=("name",), name="link_file_name"),
                ],
            },
        ),
        migrations.CreateModel(
            name="ExternalId",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "file",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="external_ids",
                        to="catalog.linkfile",
                    ),
                ),
                ("text", models.TextField()),
                ("reference_id", models.TextField()),
                (
                    "level",
                    models.TextField(
                        choices=[
                            ("source", "Source"),
                            ("catalog", "Catalog"),
                            ("schema", "Schema"),
                            ("dataset", "Dataset"),
                        ]
                    ),
                ),
                ("object_id", models.BigIntegerField()),
                ("column", models.TextField(null=True)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["object_id", "level"], name="external_id_object"),
                    models.Index(fields=["file"], name="external_id_file"),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("reference_id",), name="external_id_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="ManualLink",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uid", models.TextField(default=catalog.models.base.new_uid)),
                ("valid_from", models.BigIntegerField()),
                ("valid_to", models.BigIntegerField()),
                (
                    "source",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.dataset",
                    ),
                ),
                (
                    "target",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.dataset",
                    ),
                ),
                ("source_column", models.TextField(null=True)),
                ("target_column", models.TextField(null=True)),
                (
                    "process",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.process",
                    ),
                ),
                ("note", models.TextField()),
                ("author", models.TextField()),
            ],
            options={
                "indexes": [
                    models.Index(fields=["source", "valid_to"], name="manual_link_source"),
                    models.Index(fields=["target", "valid_to"], name="manual_link_target"),
                    models.Index(fields=["process"], name="manual_link_process"),
                ],
                "constraints": [models.UniqueConstraint(fields=("uid",), name="manuallink_uid")],
            },
        ),
        migrations.CreateModel(
            name="Mention",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "dataset",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="mentions",
                        to="catalog.dataset",
                    ),
                ),
                (
                    "report",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="mentions",
                        to="catalog.report",
                    ),
                ),
                (
                    "process",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.process",
                    ),
                ),
                ("writes", models.BooleanField()),
            ],
            options={
                "indexes": [
                    models.Index(
                        fields=["dataset", "writes", "process", "report"], name="mention_dataset"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Namesake",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "process",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="namesakes",
                        to="catalog.process",
                    ),
                ),
                (
                    "dataset",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.dataset",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("process", "dataset"), name="namesake_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="PipelineCalculation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("pipeline_uid", models.TextField()),
                (
                    "process",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.process",
                    ),
                ),
                ("moment", models.BigIntegerField()),
                (
                    "user",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("definition", models.TextField()),
                ("ends", models.BinaryField()),
                ("gaps", models.BinaryField()),
                ("steps", models.BinaryField()),
            ],
            options={
                "indexes": [models.Index(fields=["process", "moment"], name="calculation_process")],
            },
        ),
        migrations.CreateModel(
            name="Pipeline",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uid", models.TextField(default=catalog.models.base.new_uid)),
                ("name", models.TextField()),
                ("description", models.TextField(null=True)),
                ("definition", models.TextField()),
                ("task_count", models.IntegerField()),
                ("ends", models.BinaryField()),
                (
                    "owner",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("saved", models.BigIntegerField(default=catalog.models.base.now)),
                (
                    "calculation",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.pipelinecalculation",
                    ),
                ),
                ("chore", models.TextField(null=True)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("uid",), name="pipeline_uid"),
                    models.UniqueConstraint(fields=("name",), name="pipeline_name"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uid", models.TextField(default=catalog.models.base.new_uid)),
                (
                    "process",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="runs",
                        to="catalog.process",
                    ),
                ),
                ("key", models.TextField()),
                ("parent_key", models.TextField(null=True)),
                ("execution", models.TextField()),
                ("action", models.TextField(null=True)),
                ("state", models.SmallIntegerField()),
                ("started", models.BigIntegerField()),
                ("ended", models.BigIntegerField(null=True)),
                ("details", models.JSONField(default=dict)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["process", "started"], name="run_started"),
                    models.Index(
                        condition=models.Q(("state__gt", 1)), fields=["process"], name="run_failed"
                    ),
                    models.Index(
                        condition=models.Q(("parent_key__isnull", False)),
                        fields=["parent_key"],
                        name="run_parent",
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("uid",), name="run_uid"),
                    models.UniqueConstraint(fields=("key", "process"), name="run_key"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Statement",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("valid_from", models.BigIntegerField()),
                ("valid_to", models.BigIntegerField()),
                (
                    "target",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="statements",
                        to="catalog.dataset",
                    ),
                ),
                (
                    "process",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="statements",
                        to="catalog.process",
                    ),
                ),
                ("origin", models.TextField()),
                ("stale", models.BooleanField()),
                ("has_gaps", models.BooleanField()),
                ("body", models.BinaryField()),
            ],
            options={
                "indexes": [
                    models.Index(fields=["target", "valid_to"], name="statement_target"),
                    models.Index(fields=["process", "valid_to"], name="statement_process"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Edge",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("valid_from", models.BigIntegerField()),
                ("valid_to", models.BigIntegerField()),
                (
                    "statement",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="edges",
                        to="catalog.statement",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.dataset",
                    ),
                ),
                (
                    "target",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.dataset",
                    ),
                ),
                (
                    "process",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.process",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        fields=[
                            "source",
                            "valid_to",
                            "valid_from",
                            "target",
                            "process",
                            "statement",
                        ],
                        name="edge_source",
                    ),
                    models.Index(fields=["statement", "source"], name="edge_statement"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uid", models.TextField(default=catalog.models.base.new_uid)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tokens",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("name", models.TextField()),
                ("digest", models.TextField(unique=True)),
                (
                    "scope",
                    models.TextField(
                        choices=[("all", "All"), ("ingest", "Ingest"), ("read", "Read")],
                        default="all",
                    ),
                ),
                ("sources", models.JSONField(default=list)),
                (
                    "compute",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="tokens",
                        to="catalog.compute",
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("revoked", models.BooleanField(default=False)),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("uid",), name="token_uid")],
            },
        ),
        migrations.CreateModel(
            name="Chore",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uid", models.TextField(default=catalog.models.base.new_uid)),
                ("kind", models.TextField()),
                ("subject", models.TextField()),
                ("arguments", models.JSONField()),
                (
                    "owner",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "token",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.token",
                    ),
                ),
                (
                    "state",
                    models.TextField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                        ],
                        default="waiting",
                    ),
                ),
                ("stage", models.TextField(default="Waiting")),
                ("progress", models.FloatField(default=0)),
                ("result", models.BinaryField(null=True)),
                ("error", models.TextField(null=True)),
                ("attempts", models.IntegerField(default=0)),
                ("leased_until", models.BigIntegerField(default=0)),
                ("created", models.BigIntegerField(default=catalog.models.base.now)),
                ("ended", models.BigIntegerField(null=True)),
            ],
            options={
                "indexes": [models.Index(fields=["state", "id"], name="chore_state")],
                "constraints": [models.UniqueConstraint(fields=("uid",), name="chore_uid")],
            },
        ),
        migrations.CreateModel(
            name="InboxEvent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.TextField()),
                ("body", models.BinaryField()),
                ("subject", models.TextField()),
                ("received", models.BigIntegerField()),
                (
                    "sender",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "token",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.token",
                    ),
                ),
                (
                    "state",
                    models.TextField(
                        choices=[("pending", "Pending"), ("failed", "Failed"), ("done", "Done")]
                    ),
                ),
                ("attempts", models.IntegerField(default=0)),
                ("leased_until", models.BigIntegerField(default=0)),
                ("reason", models.TextField(null=True)),
            ],
            options={
                "indexes": [models.Index(fields=["state", "id"], name="inbox_state")],
                "constraints": [models.UniqueConstraint(fields=("digest",), name="inbox_digest")],
            },
        ),
        migrations.CreateModel(
            name="Script",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.TextField()),
                ("moment", models.BigIntegerField()),
                (
                    "process",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.process",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.run",
                    ),
                ),
                ("text", models.TextField()),
                ("options", models.TextField()),
                ("pins", models.TextField()),
                (
                    "sender",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "token",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.token",
                    ),
                ),
                ("pending", models.IntegerField()),
            ],
            options={
                "indexes": [
                    models.Index(fields=["process"], name="script_process"),
                    models.Index(
                        condition=models.Q(("pending__gt", 0)),
                        fields=["moment"],
                        name="script_pending",
                    ),
                ],
                "constraints": [models.UniqueConstraint(fields=("key",), name="script_key")],
            },
        ),
        migrations.CreateModel(
            name="Observation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "report",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="observations",
                        to="catalog.report",
                    ),
                ),
                (
                    "process",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="observations",
                        to="catalog.process",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="observations",
                        to="catalog.run",
                    ),
                ),
                ("moment", models.BigIntegerField()),
                ("state", models.SmallIntegerField()),
                (
                    "sql",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.document",
                    ),
                ),
                (
                    "script",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="observations",
                        to="catalog.script",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("script__isnull", False)),
                        fields=["script"],
                        name="observation_script",
                    ),
                    models.Index(fields=["report", "moment"], name="observation_report"),
                    models.Index(fields=["process", "moment"], name="observation_process"),
                    models.Index(fields=["run"], name="observation_run"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Query",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uid", models.TextField(default=catalog.models.base.new_uid)),
                (
                    "script",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="queries",
                        to="catalog.script",
                    ),
                ),
                (
                    "process",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="queries",
                        to="catalog.process",
                    ),
                ),
                ("moment", models.BigIntegerField()),
                ("line", models.IntegerField()),
                ("kind", models.TextField()),
                ("text", models.TextField()),
                ("user", models.TextField(null=True)),
                ("has_gaps", models.BooleanField()),
            ],
            options={
                "indexes": [
                    models.Index(fields=["script"], name="query_script"),
                    models.Index(fields=["process", "moment"], name="query_process"),
                    models.Index(fields=["moment"], name="query_moment"),
                ],
                "constraints": [models.UniqueConstraint(fields=("uid",), name="query_uid")],
            },
        ),
        migrations.CreateModel(
            name="QueryUse",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "query",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="uses",
                        to="catalog.query",
                    ),
                ),
                (
                    "dataset",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="query_uses",
                        to="catalog.dataset",
                    ),
                ),
                (
                    "role",
                    models.TextField(
                        choices=[("reads", "Reads"), ("writes", "Writes"), ("names", "Names")]
                    ),
                ),
                ("moment", models.BigIntegerField()),
            ],
            options={
                "indexes": [
                    models.Index(fields=["dataset", "role", "moment"], name="use_dataset"),
                    models.Index(fields=["query"], name="use_query"),
                ],
            },
        ),
        migrations.CreateModel(
            name="ScriptNeed",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "script",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="needs",
                        to="catalog.script",
                    ),
                ),
                ("lookup", models.TextField()),
                ("until", models.BigIntegerField()),
            ],
            options={
                "indexes": [
                    models.Index(fields=["lookup", "until"], name="need_lookup"),
                    models.Index(fields=["script"], name="need_script"),
                ],
            },
        ),
    ]
