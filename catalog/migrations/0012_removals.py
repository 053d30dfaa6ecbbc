import django.db.models.deletion
from django.db import migrations, models

import catalog.models.base


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0011_unread_names"),
    ]

    operations = [
        migrations.CreateModel(
            name="Removal",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uid", models.TextField(default=catalog.models.base.new_uid)),
                ("name", models.TextField()),
                ("namespace", models.TextField()),
                ("kind", models.TextField()),
                ("moment", models.BigIntegerField()),
                ("author", models.TextField(null=True)),
                ("reason", models.TextField()),
                ("scope", models.TextField()),
                ("checked", models.BigIntegerField(default=0)),
                (
                    "state",
                    models.TextField(
                        choices=[
                            ("in_force", "In Force"),
                            ("undone", "Undone"),
                            ("lapsed", "Lapsed"),
                        ],
                        default="in_force",
                    ),
                ),
                ("ended", models.BigIntegerField(null=True)),
                ("ended_by", models.TextField(null=True)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="RemovedMention",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="RemovedObservation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("observation", models.BigIntegerField()),
                ("moment", models.BigIntegerField()),
                ("state", models.SmallIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="RemovedProcess",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="RemovedReport",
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
        ),
        migrations.CreateModel(
            name="RemovedRow",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("model", models.TextField()),
                ("values", models.JSONField()),
            ],
        ),
        migrations.AddField(
            model_name="dataset",
            name="described_at",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="dataset",
            name="removed_at",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="grant",
            name="created",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddIndex(
            model_name="dataset",
            index=models.Index(
                condition=models.Q(("removed_at__isnull", False)),
                fields=["removed_at"],
                name="dataset_removed_at",
            ),
        ),
        migrations.AddField(
            model_name="removal",
            name="dataset",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="catalog.dataset",
            ),
        ),
        migrations.AddField(
            model_name="removal",
            name="process",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="catalog.process",
            ),
        ),
        migrations.AddField(
            model_name="removedmention",
            name="dataset",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="removed_mentions",
                to="catalog.dataset",
            ),
        ),
        migrations.AddField(
            model_name="removedobservation",
            name="process",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="catalog.process",
            ),
        ),
        migrations.AddField(
            model_name="removedobservation",
            name="removal",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="catalog.removal",
            ),
        ),
        migrations.AddField(
            model_name="removedobservation",
            name="run",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="catalog.run",
            ),
        ),
        migrations.AddField(
            model_name="removedobservation",
            name="script",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="catalog.script",
            ),
        ),
        migrations.AddField(
            model_name="removedobservation",
            name="sql",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="catalog.document",
            ),
        ),
        migrations.AddField(
            model_name="removedprocess",
            name="process",
            field=models.OneToOneField(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="removed",
                to="catalog.process",
            ),
        ),
        migrations.AddConstraint(
            model_name="removedreport",
            constraint=models.UniqueConstraint(fields=("digest",), name="removed_report_digest"),
        ),
        migrations.AddField(
            model_name="removedobservation",
            name="report",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="observations",
                to="catalog.removedreport",
            ),
        ),
        migrations.AddField(
            model_name="removedmention",
            name="report",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="catalog.removedreport",
            ),
        ),
        migrations.AddField(
            model_name="removedrow",
            name="removal",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="catalog.removal",
            ),
        ),
        migrations.AddField(
            model_name="removedrow",
            name="script",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="catalog.script",
            ),
        ),
        migrations.AddIndex(
            model_name="removal",
            index=models.Index(fields=["state"], name="removal_state"),
        ),
        migrations.AddConstraint(
            model_name="removal",
            constraint=models.UniqueConstraint(fields=("uid",), name="removal_uid"),
        ),
        migrations.AddIndex(
            model_name="removedobservation",
            index=models.Index(fields=["process", "moment"], name="removed_process"),
        ),
        migrations.AddIndex(
            model_name="removedobservation",
            index=models.Index(fields=["script"], name="removed_script"),
        ),
        migrations.AddIndex(
            model_name="removedobservation",
            index=models.Index(fields=["report"], name="removed_report"),
        ),
        migrations.AddIndex(
            model_name="removedmention",
            index=models.Index(fields=["dataset"], name="removed_mention_dataset"),
        ),
        migrations.AddIndex(
            model_name="removedrow",
            index=models.Index(fields=["script"], name="removed_row_script"),
        ),
    ]
