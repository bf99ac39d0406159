"""Untested. For Airflow 3: brings the lake up to date before the tasks that read it."""

import json
from datetime import datetime, timedelta

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, task

with DAG("shop", schedule="@hourly", start_date=datetime(2026, 1, 1), catchup=False, max_active_runs=1):
    # It fails unless it caught up, and a retry goes on from where it stopped.
    update = BashOperator(
        task_id="update_lake",
        bash_command="/opt/tailrace/bin/tailrace run /etc/tailrace/pipeline.yaml"
        " --max-runtime 10m --require-caught-up --json",
        env={"SHOP_PASSWORD": "{{ conn.shop.password }}"},
        append_env=True,
        output_processor=json.loads,
        retries=3,
        retry_delay=timedelta(minutes=1),
    )

    @task
    def build_marts(result: dict) -> None:
        print("The tables are complete up to", result["finalized_until"])

    build_marts(update.output)
